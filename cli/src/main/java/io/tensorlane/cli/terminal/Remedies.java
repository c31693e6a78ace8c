package io.tensorlane.cli.terminal;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Says what to do about common inputs that Spark or Hadoop refuse in their own terms. */
final class Remedies {
  private record Remedy(Pattern symptom, String advice) {
    Remedy(String symptom, String advice) {
      this(Pattern.compile(symptom), advice);
    }
  }

  private static final List<Remedy> KNOWN =
      List.of(
          new Remedy(
              "Illegal Parquet type: INT64 \\(TIMESTAMP\\(NANOS",
              "The first file has no times in nanoseconds, but another has. Convert each by itself, or to read them as bigint, add --conf spark.sql.legacy.parquet.nanosAsLong=true."),
          new Remedy(
              "it looks like (UTF-16 )?text",
              "If it is a table or JSON lines, add --from csv or --from json."),
          new Remedy(
              "Relative path in absolute URI: [^/]*:",
              "Hadoop cannot open a file with a colon in its name. Rename the file."),
          new Remedy(
              "Illegal character \\(\\(CTRL-CHAR, code 0\\)\\)",
              "If the file is UTF-16, save it as UTF-8."));

  private Remedies() {}

  static boolean existFor(String message) {
    return find(message).isPresent();
  }

  static String addTo(String message) {
    return find(message)
        .map(remedy -> message + System.lineSeparator() + remedy.advice)
        .orElse(message);
  }

  private static Optional<Remedy> find(String message) {
    return KNOWN.stream().filter(remedy -> remedy.symptom.matcher(message).find()).findFirst();
  }
}
