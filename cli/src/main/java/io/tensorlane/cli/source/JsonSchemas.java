package io.tensorlane.cli.source;

import io.tensorlane.format.MalformedDataException;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Infers the schema of JSON lines. A bad line is left for the read, whose error names its file. */
public final class JsonSchemas {
  static final String BAD_LINES = "_tensorlane_bad_line";

  private JsonSchemas() {}

  public static StructType ofFirstLines(Source given, int lines) {
    Source source = given.withSetting(LetterCase.SETTING, true);
    Dataset<Row> first = texts(source).limit(lines);
    return completed(
        source, lenient(source).reader().json(first.as(Encoders.STRING())).schema(), first);
  }

  static StructType ofAll(Source source) {
    return completed(source, lenient(source).readUnsplit().schema(), texts(source));
  }

  /** Each line, or with multiLine each file, in the source's encoding. */
  private static Dataset<Row> texts(Source source) {
    return source
        .spark()
        .read()
        .options(source.options())
        .option("wholetext", Boolean.parseBoolean(source.options().get("multiLine")))
        .text(source.paths().toArray(String[]::new))
        .select("value");
  }

  private static Source lenient(Source source) {
    return source
        .withOption("mode", "PERMISSIVE")
        .withOption("columnNameOfCorruptRecord", BAD_LINES);
  }

  private static StructType completed(Source source, StructType inferred, Dataset<Row> texts) {
    StructType schema = JsonValues.of(texts, source.options().get("encoding")).complete(inferred);
    StructField[] columns =
        Stream.of(schema.fields())
            .filter(column -> !column.name().equals(BAD_LINES))
            .toArray(StructField[]::new);
    if (columns.length == 0) {
      throw new MalformedDataException(
              "no line holds a JSON object with fields. For a file that is one array of objects, add --read-option multiLine=true.")
          .within(source.toString());
    }
    return new StructType(columns);
  }
}
