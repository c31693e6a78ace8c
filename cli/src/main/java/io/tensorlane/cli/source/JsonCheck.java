package io.tensorlane.cli.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.tensorlane.api.DataFormat;
import io.tensorlane.format.DataException;
import io.tensorlane.format.HadoopSettings;
import io.tensorlane.format.MalformedDataException;
import io.tensorlane.format.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.types.StructType;
import scala.Tuple2;

/** Finds what Spark's JSON reader would drop in silence, or refuse without naming the line. */
public final class JsonCheck {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .build();
  private static final String ONE_A_LINE = " Put each object on a line of its own, as jq -c does.";
  private static final String MULTI_LINE =
      " For a file that is one array of objects, add --read-option multiLine=true.";
  private static final int MAX_TASKS = 1000;
  private static final int SAMPLE_LINES = 1000;
  private static final int EXCERPT_CHARACTERS = 60;

  private JsonCheck() {}

  /** Takes a pass over a JSON source, and none over any other. */
  public static void run(Source source) {
    faults(source).stream()
        .findFirst()
        .ifPresent(
            fault -> {
              throw new MalformedDataException(fault);
            });
  }

  /** The first of each file. */
  public static List<String> faults(Source source) {
    // These lines are taken for UTF-8.
    if (source.format() != DataFormat.JSON
        || source.options().containsKey("encoding")
        || source.options().containsKey("lineSep")) {
      return List.of();
    }
    boolean multiLine = Boolean.parseBoolean(source.options().get("multiLine"));
    // With such options, only Spark knows what it accepts.
    boolean strict =
        "FAILFAST".equalsIgnoreCase(source.options().get("mode"))
            && source.options().keySet().stream().noneMatch(key -> key.matches("(?i)allow.*"));
    HadoopSettings hadoop = new HadoopSettings(source.hadoop());
    List<LineRange> ranges = LineRange.of(source, multiLine);
    List<Tuple2<Long, String>> results =
        JavaSparkContext.fromSparkContext(source.spark().sparkContext())
            .parallelize(ranges, Math.max(1, Math.min(ranges.size(), MAX_TASKS)))
            .map(
                range ->
                    multiLine
                        ? ofWhole(range, hadoop.configuration(), strict)
                        : range.firstFault(hadoop.configuration(), line -> ofLine(line, strict)))
            .collect();
    Map<String, String> byFile = new TreeMap<>();
    long line = 0;
    for (int i = 0; i < ranges.size(); i++) {
      line = results.get(i)._1() + (ranges.get(i).isFirst() ? 0 : line);
      String file = ranges.get(i).file().toString();
      String fault = results.get(i)._2();
      if (!fault.isEmpty()) {
        byFile.putIfAbsent(
            file,
            "%s, line %d: %s".formatted(file, line, fault)
                + (line == 1 && !multiLine && fault.contains("in '[") ? MULTI_LINE : ""));
      }
    }
    if (byFile.isEmpty() && source.schema().isPresent() && !multiLine) {
      requireSameCase(source.schema().get(), JsonSchemas.ofFirstLines(source, SAMPLE_LINES));
    }
    return List.copyOf(byFile.values());
  }

  private static Tuple2<Long, String> ofWhole(LineRange range, Configuration hadoop, boolean strict)
      throws IOException {
    try (InputStream in = DataFile.open(range.file(), hadoop);
        JsonParser parser = JSON.createParser(in)) {
      String fault = fault(parser, "", strict, true);
      return new Tuple2<>((long) parser.currentLocation().getLineNr(), fault);
    }
  }

  private static String ofLine(org.apache.hadoop.io.Text line, boolean strict) {
    String start =
        new String(line.getBytes(), 0, Math.min(line.getLength(), 4 * EXCERPT_CHARACTERS), UTF_8);
    if (start.indexOf('\0') >= 0) {
      return "it is not JSON in UTF-8. If the file is UTF-16 text, save it as UTF-8.";
    }
    try (JsonParser parser = JSON.createParser(line.getBytes(), 0, line.getLength())) {
      DataFile.requireNoPointer(start);
      return fault(
          parser,
          " in '%s'"
              .formatted(
                  StringUtils.abbreviate(StringUtils.normalizeSpace(start), EXCERPT_CHARACTERS)),
          strict,
          false);
    } catch (IOException | DataException e) {
      return String.valueOf(e.getMessage());
    }
  }

  /** Empty if there is none. */
  private static String fault(JsonParser parser, String place, boolean strict, boolean whole) {
    String more = "more follows the first JSON value%s.".formatted(place) + ONE_A_LINE;
    boolean hasValue = false;
    try {
      JsonToken first = parser.nextToken();
      if (strict && first != null && !first.isStructStart()) {
        return "the JSON is not an object%s.".formatted(place) + ONE_A_LINE;
      }
      parser.skipChildren();
      hasValue = true;
      return parser.nextToken() == null ? "" : more;
    } catch (IOException malformed) {
      if (String.valueOf(malformed.getMessage()).startsWith("Duplicate field")) {
        return "an object has the same key twice%s, and one value would be lost.".formatted(place);
      } else if (hasValue || !strict) {
        return hasValue ? more : "";
      } else if (malformed instanceof JsonParseException) {
        return "the JSON is malformed%s.".formatted(place) + (whole ? "" : ONE_A_LINE);
      }
      return "the JSON cannot be read%s: %s".formatted(place, malformed.getMessage());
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
