package io.tensorlane.cli;

import io.tensorlane.api.DataFormat;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.SaveMode;
import picocli.CommandLine.TypeConversionException;

/** Parses the values of flags that have more spellings than their type has. */
final class FlagValues {
  private FlagValues() {}

  /** A format, with the options that its name stands for. */
  record Format(DataFormat format, Map<String, String> options) {}

  static Format format(String name) {
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "tfrecord", "tfrecords" -> new Format(DataFormat.TFRECORD, Map.of());
      case "tfds" -> new Format(DataFormat.TFRECORD, Map.of("tfds", "true"));
      case "lance" -> new Format(DataFormat.LANCE, Map.of());
      case "parquet" -> new Format(DataFormat.PARQUET, Map.of());
      case "json", "jsonl", "ndjson" -> new Format(DataFormat.JSON, Map.of());
      case "csv" -> new Format(DataFormat.CSV, Map.of());
      case "tsv" -> new Format(DataFormat.CSV, Map.of("sep", "\t", "extension", "tsv"));
      case "files", "images", "audio" -> new Format(DataFormat.FILES, Map.of());
      default ->
          throw new TypeConversionException(
              "'%s' is not one of tfrecord, tfds, lance, parquet, json, csv, tsv and files."
                  .formatted(name));
    };
  }

  static SaveMode mode(String name) {
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "error", "errorifexists" -> SaveMode.ErrorIfExists;
      case "overwrite" -> SaveMode.Overwrite;
      case "append" -> SaveMode.Append;
      case "ignore" -> SaveMode.Ignore;
      default ->
          throw new TypeConversionException(
              "'%s' is not one of error, overwrite, append and ignore.".formatted(name));
    };
  }
}
