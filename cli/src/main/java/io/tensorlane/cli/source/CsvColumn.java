package io.tensorlane.cli.source;

import io.tensorlane.connector.options.Option;
import io.tensorlane.format.DataException;
import io.tensorlane.format.UnfitDataException;
import java.io.Serializable;
import java.time.format.DateTimeFormatterBuilder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DoubleType;

/**
 * The spellings that fit all values of a column so far. Not a record, which Spark's Kryo cannot
 * serialize.
 */
final class CsvColumn implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final List<String> DATES =
      List.of(
          "yyyy-M-d",
          "yyyy/M/d",
          "yyyy.M.d",
          "d.M.yyyy",
          "d/M/yyyy",
          "M/d/yyyy",
          "d-M-yyyy",
          "M-d-yyyy",
          "d [MMMM][MMM] yyyy",
          "d-MMM-yyyy",
          "[MMMM][MMM] d[,] yyyy");

  /** These do not tell their century. */
  private static final List<String> SHORT_DATES =
      List.of("d/M/yy", "M/d/yy", "dd.MM.yy", "d-MMM-yy");

  final String name;
  private final BitSet misfits = new BitSet();

  /** A value, and its place. Empty while there is none. */
  private String example = "";

  private String place = "";
  private boolean afterSemicolon;
  private long values;

  /** The value that came after several numbers or dates and was none, with its place. */
  private String oddOne = "";

  CsvColumn(String name) {
    this.name = name;
  }

  /** All that the options allow, the preferred first, and those that are only worth a question. */
  static List<Spelling> spellings(Map<String, String> options) {
    String decimal = options.getOrDefault("decimal", "");
    if (!decimal.matches("[.,]?")) {
      throw Option.invalid("decimal", decimal, "Use . or a comma.");
    }
    List<Spelling> all =
        new ArrayList<>(
            List.of(
                new Spelling(DataTypes.BooleanType, ""),
                new Spelling(DataTypes.LongType, decimal),
                new Spelling(DataTypes.DoubleType, decimal)));
    if (decimal.isEmpty()) {
      all.addAll(
          List.of(
              new Spelling(DataTypes.DoubleType, ","), new Spelling(DataTypes.DoubleType, ".")));
    }
    Stream.of(givenDates(options), DATES, SHORT_DATES)
        .flatMap(List::stream)
        .flatMap(Spelling::ofDates)
        .forEach(all::add);
    return all;
  }

  void add(String value, List<Spelling> spellings, Supplier<String> where, boolean semicolons) {
    afterSemicolon |= semicolons;
    boolean wasTyped = values++ > 1 && misfits.nextClearBit(0) < spellings.size();
    for (int i = misfits.nextClearBit(0); i < spellings.size(); i = misfits.nextClearBit(i + 1)) {
      misfits.set(i, spellings.get(i).parse(value) == null);
    }
    if (wasTyped && misfits.nextClearBit(0) >= spellings.size()) {
      oddOne = "'%s' in %s".formatted(StringUtils.abbreviate(value.strip(), 60), where.get());
    }
    // The best example is one with a mark in it.
    if (example.isEmpty()
        || (StringUtils.isNumeric(example) && StringUtils.containsAny(value, ".,"))) {
      example = StringUtils.abbreviate(value.strip(), 60);
      place = where.get();
    }
  }

  CsvColumn merge(CsvColumn other) {
    misfits.or(other.misfits);
    afterSemicolon |= other.afterSemicolon;
    oddOne = StringUtils.defaultIfEmpty(oddOne, other.oddOne);
    if (example.isEmpty()) {
      example = other.example;
      place = other.place;
    }
    return this;
  }

  Optional<String> whyText() {
    return Optional.of(oddOne)
        .filter(value -> !value.isEmpty())
        .map(
            value ->
                "'%s' is read as text, because of %s. If that stands for a null, add --read-option nullValue=TEXT."
                    .formatted(name, value));
  }

  boolean isEmpty() {
    return example.isEmpty();
  }

  /** Empty for a column of text. */
  List<Spelling> fitting(List<Spelling> spellings) {
    return IntStream.range(0, spellings.size())
        .filter(i -> !isEmpty() && !misfits.get(i))
        .mapToObj(spellings::get)
        .toList();
  }

  /** Empty for text. Throws if the values could mean two things. */
  Optional<Spelling> spelling(Map<String, String> options) {
    List<Spelling> fitting = fitting(spellings(options));
    if (fitting.isEmpty()) {
      return Optional.empty();
    }
    Spelling best = fitting.get(0);
    List<String> forms = fitting.stream().map(spelling -> spelling.form).distinct().toList();
    if (best.type instanceof DoubleType
        && options.getOrDefault("decimal", "").isEmpty()
        && (!best.form.isEmpty()
            || (afterSemicolon && forms.contains(",") && example.contains(".")))) {
      throw ambiguous(
          "may have a decimal comma, or a mark between its thousands",
          "decimal=, for numbers such as 1.234,5 or decimal=. for 1,234.5");
    } else if (best.isTemporal()
        && !givenDates(options).contains(best.form)
        && (forms.size() > 1 || SHORT_DATES.contains(best.form))) {
      throw ambiguous(
          forms.size() > 1
              ? "may have the day or the month first"
              : "does not tell its century, which yy takes for this one",
          forms.stream().map(form -> "dateFormat=" + form).collect(Collectors.joining(" or ")));
    }
    return Optional.of(best);
  }

  private DataException ambiguous(String doubt, String choices) {
    return new UnfitDataException(
            "'%s' %s. Add --read-option %s, or --read-option textColumns=%s to keep it as text."
                .formatted(example, doubt, choices, name))
        .inColumn(name)
        .within(place);
  }

  private static List<String> givenDates(Map<String, String> options) {
    List<String> patterns =
        Stream.of("dateFormat", "timestampFormat")
            .map(options::get)
            .filter(Objects::nonNull)
            .toList();
    // A bad pattern is then reported on the driver.
    patterns.forEach(new DateTimeFormatterBuilder()::appendPattern);
    return patterns;
  }
}
