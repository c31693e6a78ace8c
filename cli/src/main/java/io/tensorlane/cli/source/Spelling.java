package io.tensorlane.cli.source;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/** One way in which a CSV file writes the values of a type. */
final class Spelling implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A number with a zero or a plus in front is a code, and stays text. */
  private static final Pattern WHOLE = Pattern.compile("-?(0|[1-9]\\d{0,18})");

  private static final Pattern NUMBER =
      Pattern.compile("-?((0|[1-9]\\d*)(\\.\\d+)?|\\.\\d+)([eE][-+]?\\d{1,3})?");
  private static final Pattern GROUPED = Pattern.compile("-?[1-9]\\d{0,2}(,\\d{3})+(\\.\\d+)?");
  private static final Map<String, Double> WORDS =
      Map.of(
          "NaN",
          Double.NaN,
          "nan",
          Double.NaN,
          "inf",
          Double.POSITIVE_INFINITY,
          "-inf",
          Double.NEGATIVE_INFINITY,
          "Infinity",
          Double.POSITIVE_INFINITY,
          "-Infinity",
          Double.NEGATIVE_INFINITY);

  /** NumPy prints a double with 19. */
  private static final int MAX_FRACTIONAL_DIGITS = 20;

  final DataType type;

  /**
   * For a number its decimal mark, if it may have the other between thousands. For a date its
   * pattern.
   */
  final String form;

  private transient @Nullable DateTimeFormatter formatter;

  Spelling(DataType type, String form) {
    this.type = type;
    this.form = form;
  }

  /** A date's pattern, alone, with a time, and with a time and an offset. */
  static Stream<Spelling> ofDates(String pattern) {
    return Stream.of(DataTypes.DateType, DataTypes.TimestampNTZType, DataTypes.TimestampType)
        .map(type -> new Spelling(type, pattern));
  }

  boolean isTemporal() {
    return type instanceof DateType
        || type instanceof TimestampType
        || type instanceof TimestampNTZType;
  }

  /** Null unless the text is a value that the type holds. */
  @Nullable Object parse(@Nullable String given) {
    String text = StringUtils.stripToEmpty(given);
    if (text.isEmpty()) {
      return null;
    } else if (type instanceof BooleanType) {
      return StringUtils.equalsAnyIgnoreCase(text, "true", "false") ? Boolean.valueOf(text) : null;
    }
    try {
      return isTemporal() ? time(text) : number(plain(text));
    } catch (DateTimeException | NumberFormatException other) {
      return null;
    }
  }

  /** A number with a decimal point, and nothing between its thousands. */
  String plain(String text) {
    String pointed =
        form.equals(",") ? StringUtils.replaceChars(text, ",. \u00a0\u202f", ".,,,,") : text;
    return !form.isEmpty() && GROUPED.matcher(pointed).matches()
        ? pointed.replace(",", "")
        : pointed;
  }

  private @Nullable Object number(String text) {
    if (type instanceof LongType) {
      return WHOLE.matcher(text).matches() ? Long.valueOf(text) : null;
    } else if (!NUMBER.matcher(text).matches()) {
      return WORDS.get(text);
    }
    double value = Double.parseDouble(text);
    boolean kept =
        text.length() <= 15
            || (StringUtils.containsAny(text, ".eE")
                ? new BigDecimal(text).stripTrailingZeros().precision() <= MAX_FRACTIONAL_DIGITS
                : Double.isFinite(value)
                    && new BigDecimal(value).compareTo(new BigDecimal(text)) == 0);
    return kept && Double.isFinite(value) ? value : null;
  }

  private @Nullable Object time(String text) {
    TemporalAccessor parsed = formatter().parse(text);
    LocalDate date = LocalDate.from(parsed);
    LocalTime time = parsed.query(TemporalQueries.localTime());
    ZoneId zone = parsed.query(TemporalQueries.zone());
    if (type instanceof DateType) {
      return time == null && zone == null ? date : null;
    } else if ((time != null && time.toNanoOfDay() % 1000 != 0)
        || (zone != null) != (type instanceof TimestampType)) {
      return null;
    }
    LocalDateTime local = time == null ? date.atStartOfDay() : date.atTime(time);
    return zone == null ? local : local.atZone(zone).toInstant();
  }

  private DateTimeFormatter formatter() {
    if (formatter == null) {
      formatter =
          new DateTimeFormatterBuilder()
              .parseCaseInsensitive()
              .appendPattern(form.replace('y', 'u'))
              .optionalStart()
              .appendPattern("['T'][ ]")
              .optionalStart()
              .appendPattern("h:mm[:ss] a")
              .optionalEnd()
              .optionalStart()
              .appendPattern("H:mm[:ss]")
              .optionalStart()
              .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
              .optionalEnd()
              .optionalEnd()
              .appendPattern("[ ][XXX][XX][X]")
              .optionalEnd()
              .toFormatter(Locale.US)
              .withResolverStyle(ResolverStyle.STRICT);
    }
    return formatter;
  }
}
