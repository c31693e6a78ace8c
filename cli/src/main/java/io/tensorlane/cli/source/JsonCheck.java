package io.tensorlane.cli.source;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.tensorlane.api.DataFormat;
import io.tensorlane.format.MalformedDataException;
import io.tensorlane.format.UsageException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/**
 * Finds what Spark's JSON reader would drop in silence, or on 3.5 refuse without naming the file.
 */
public final class JsonCheck {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .build();
  private static final String ONE_A_LINE = " Put each object on a line of its own, as jq -c does.";
  private static final int SAMPLE_LINES = 1000;
  private static final int EXCERPT_CHARACTERS = 60;

  private JsonCheck() {}

  /** Takes a pass over a JSON source, and none over any other. */
  public static void run(Source source) throws IOException {
    // The text source reads only UTF-8.
    if (source.format() != DataFormat.JSON || source.options().containsKey("encoding")) {
      return;
    }
    boolean multiLine = Boolean.parseBoolean(source.options().get("multiLine"));
    // With such options, only Spark knows what it accepts.
    boolean strict =
        "FAILFAST".equalsIgnoreCase(source.options().get("mode"))
            && source.options().keySet().stream().noneMatch(key -> key.matches("(?i)allow.*"));
    List<Row> found =
        source
            .spark()
            .read()
            .options(source.options())
            .option("wholetext", multiLine)
            .text(source.path().forSpark())
            .select(functions.col("value"), functions.input_file_name())
            .filter((FilterFunction<Row>) line -> fault(line.getString(0), strict).isPresent())
            .takeAsList(1);
    if (!found.isEmpty()) {
      String text = found.get(0).getString(0);
      throw new MalformedDataException(
              fault(text, strict)
                  .orElseThrow()
                  .formatted(
                      StringUtils.abbreviate(StringUtils.normalizeSpace(text), EXCERPT_CHARACTERS)))
          .within(found.get(0).getString(1));
    } else if (source.schema().isPresent() && !multiLine) {
      requireSameCase(source.schema().get(), JsonSchemas.ofFirstLines(source, SAMPLE_LINES));
    }
  }

  /** A message with a place for the text. */
  private static Optional<String> fault(String text, boolean strict) {
    Optional<String> more = Optional.of("more follows the first JSON value in '%s'." + ONE_A_LINE);
    boolean hasValue = false;
    try (JsonParser parser =
        JSON.createParser(text.startsWith("\uFEFF") ? text.substring(1) : text)) {
      parser.nextToken();
      parser.skipChildren();
      hasValue = true;
      return parser.nextToken() == null ? Optional.empty() : more;
    } catch (IOException malformed) {
      if (String.valueOf(malformed.getMessage()).startsWith("Duplicate field")) {
        return Optional.of(
            "an object has the same key twice in '%s', and one value would be lost.");
      }
      return hasValue
          ? more
          : Optional.of("the JSON is malformed in '%s'." + ONE_A_LINE)
              .filter(fault -> strict && malformed instanceof JsonParseException);
    }
  }

  private static void requireSameCase(StructType given, StructType found) {
    List<String> keys = List.of(found.fieldNames());
    for (String name : given.fieldNames()) {
      Optional<String> key =
          keys.contains(name)
              ? Optional.empty()
              : keys.stream().filter(name::equalsIgnoreCase).findAny();
      if (key.isPresent()) {
        throw new UsageException(
            "--schema has '%s' where the JSON has '%s'. Keys must match in letter case."
                .formatted(name, key.get()));
      }
    }
  }
}
