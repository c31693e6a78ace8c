package io.tensorlane.lance.partition;

import io.tensorlane.lance.index.ZoneMap;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A column that partitions a table: by its values, or by the periods in which they lie.
 *
 * @param id its field id
 * @param zone in which the periods of a timestamp begin
 */
public record PartitionField(String column, int id, DataType type, Transform transform, ZoneId zone)
    implements Serializable {
  /** Stored tables hold these names, which are Spark's. */
  public enum Transform {
    IDENTITY(ChronoUnit.FOREVER, ""),
    YEARS(ChronoUnit.YEARS, "uuuu"),
    MONTHS(ChronoUnit.MONTHS, "uuuu-MM"),
    DAYS(ChronoUnit.DAYS, "uuuu-MM-dd"),
    HOURS(ChronoUnit.HOURS, "uuuu-MM-dd-HH");

    private final ChronoUnit unit;
    private final String pattern;

    Transform(ChronoUnit unit, String pattern) {
      this.pattern = pattern;
      this.unit = unit;
    }

    public static Optional<Transform> parse(String name) {
      return Stream.of(values()).filter(each -> each.name().equalsIgnoreCase(name)).findAny();
    }

    /** Floats are left out, since values that differ can be equal. */
    public boolean suits(DataType type) {
      boolean time = type instanceof TimestampType || type instanceof TimestampNTZType;
      return time
          || (this != HOURS && type instanceof DateType)
          || (this == IDENTITY
              && (type instanceof IntegralType
                  || type instanceof DecimalType
                  || type instanceof BooleanType
                  || type.equals(DataTypes.StringType)));
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The first and the last value of a period, so that no reader relies on the rules of a zone. */
  public record Period(long first, long last) {
    @Override
    public String toString() {
      return first + "/" + last;
    }
  }

  /**
   * What all values of one partition have in common. Its text is what a fragment's mark holds.
   *
   * @param value Spark's internal one, of this type or a narrower one
   * @param likely the part of another value, which is given again if it fits
   */
  public @Nullable Object partOf(@Nullable Object value, @Nullable Object likely) {
    if (value instanceof Decimal decimal) {
      return decimal.toJavaBigDecimal().stripTrailingZeros().toPlainString();
    } else if (value instanceof UTF8String text) {
      return text.equals(likely) ? likely : text.clone();
    } else if (!(value instanceof Number)) {
      return value;
    }
    long number = ((Number) value).longValue();
    if (transform == Transform.IDENTITY) {
      return number;
    }
    return likely instanceof Period period && number >= period.first && number <= period.last
        ? period
        : periodOf(number);
  }

  /** The least and the greatest value of a part, given its text. */
  public ZoneMap.Zone boundsOf(@Nullable String part) {
    if (part == null) {
      return new ZoneMap.Zone(null, null, true, false);
    }
    String[] ends =
        transform == Transform.IDENTITY ? new String[] {part, part} : part.split("/", -1);
    return new ZoneMap.Zone(parse(ends[0]), parse(ends[1]), false, true);
  }

  public boolean hasZone() {
    return type instanceof TimestampType && transform != Transform.IDENTITY;
  }

  /** Spark's SQL for {@link #nameOfPeriod}. */
  public String periodInSql() {
    String value = QuotingUtils.quoteIdentifier(column);
    String local =
        hasZone()
            ? "convert_timezone('UTC', '%s', TIMESTAMP_NTZ '1970-01-01' + make_dt_interval(0, 0, 0, unix_seconds(%s)))"
                .formatted(zone, value)
            : value;
    return "date_format(%s, '%s')".formatted(local, transform.pattern.replace('u', 'y'));
  }

  /** As in {@code day=2026-01-31}, and {@code ts_day=2026-01-31} for the days of {@code ts}. */
  public String name() {
    return transform == Transform.IDENTITY
        ? column
        : column + "_" + StringUtils.chop(transform.toString());
  }

  /** The name of the period in which this value of the column lies. */
  public String nameOfPeriod(long value) {
    return DateTimeFormatter.ofPattern(transform.pattern, Locale.ROOT).format(timeOf(value));
  }

  @Override
  public String toString() {
    return transform == Transform.IDENTITY ? column : "%s(%s)".formatted(transform, column);
  }

  private Object parse(String text) {
    if (type instanceof DecimalType decimal) {
      return Decimal.apply(new BigDecimal(text), decimal.precision(), decimal.scale());
    }
    return switch (type.typeName()) {
      case "string" -> UTF8String.fromString(text);
      case "boolean" -> Boolean.valueOf(text);
      case "byte" -> (Object) Byte.valueOf(text);
      case "short" -> (Object) Short.valueOf(text);
      case "integer", "date" -> (Object) Integer.valueOf(text);
      default -> (Object) Long.valueOf(text);
    };
  }

  private Period periodOf(long value) {
    ZonedDateTime time = timeOf(value);
    if (transform == Transform.HOURS) {
      long start = valueOf(time.toOffsetDateTime().truncatedTo(ChronoUnit.HOURS).toZonedDateTime());
      return new Period(start, start + ChronoUnit.HOURS.getDuration().toNanos() / 1000 - 1);
    }
    LocalDate day = time.toLocalDate();
    LocalDate first =
        transform == Transform.YEARS
            ? day.withDayOfYear(1)
            : transform == Transform.MONTHS ? day.withDayOfMonth(1) : day;
    // Where clocks go back across midnight, a value may lie after the next day's start.
    if (value >= startOf(first.plus(1, transform.unit))) {
      first = first.plus(1, transform.unit);
    }
    return new Period(startOf(first), startOf(first.plus(1, transform.unit)) - 1);
  }

  private long startOf(LocalDate day) {
    return valueOf(day.atStartOfDay(zone));
  }

  private ZonedDateTime timeOf(long value) {
    return type instanceof DateType
        ? LocalDate.ofEpochDay(value).atStartOfDay(zone)
        : DateTimeUtils.microsToInstant(value).atZone(zone);
  }

  private long valueOf(ZonedDateTime time) {
    return type instanceof DateType
        ? time.toLocalDate().toEpochDay()
        : DateTimeUtils.instantToMicros(time.toInstant());
  }
}
