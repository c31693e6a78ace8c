package io.tensorlane.cli;

import io.tensorlane.api.DataFormat;
import java.util.Locale;
import org.apache.spark.sql.SaveMode;
import picocli.CommandLine.TypeConversionException;

/** Parses the values of flags that have more spellings than their type has. */
final class FlagValues {
  private FlagValues() {}

  static DataFormat format(String name) {
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "tfrecord", "tfrecords" -> DataFormat.TFRECORD;
      case "lance" -> DataFormat.LANCE;
      case "parquet" -> DataFormat.PARQUET;
      case "json", "jsonl" -> DataFormat.JSON;
      default ->
          throw new TypeConversionException(
              "'%s' is not one of tfrecord, lance, parquet and json.".formatted(name));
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
