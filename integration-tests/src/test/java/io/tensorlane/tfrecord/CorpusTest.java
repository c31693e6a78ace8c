package io.tensorlane.tfrecord;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import io.tensorlane.connector.interop.ScalaCollections;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.SequenceExample;

/** Files that others wrote, and reported kinds of fault. They lie outside the project. */
@EnabledIfSystemProperty(named = "tensorlane.corpus", matches = ".+")
class CorpusTest extends SparkTestBase {
  private static final ObjectMapper JSON = new ObjectMapper();

  private static Path corpus() {
    return Path.of(System.getProperty("tensorlane.corpus"));
  }

  static Stream<Arguments> cases() throws IOException {
    JsonNode expected = JSON.readTree(corpus().resolve("cases/expected.json").toFile());
    return Stream.of(corpus().resolve("cases").toFile().listFiles(File::isDirectory))
        .map(File::getName)
        .sorted()
        .flatMap(
            name ->
                Stream.of(Route.values())
                    .map(route -> Arguments.of(name, route, expected.required(name))));
  }

  @ParameterizedTest(name = "{0} by {1}")
  @MethodSource("cases")
  void givesTheExpectedResult(String name, Route route, JsonNode expected) {
    use(route);
    texts(expected.path("conf")).forEach((key, value) -> spark.conf().set(key, value));
    DataFrameReader reader = reader().options(texts(expected.path("options")));
    if (expected.has("schema")) {
      reader.schema(expected.get("schema").asText());
    }
    List<JsonNode> rows = new ArrayList<>();
    StructType[] schema = new StructType[1];
    Throwable failure =
        catchThrowable(
            () -> {
              Dataset<Row> data = reader.load(corpus().resolve("cases").resolve(name).toString());
              schema[0] = data.schema();
              data.collectAsList().forEach(row -> rows.add(asJson(row)));
            });

    JsonNode error = expected.has("error") ? expected.get("error") : expected.get("or_error");
    if (expected.has("error") || (failure != null && error != null)) {
      assertThat(failure).isNotNull();
      String message = route == Route.SCAN ? failure.getMessage() : messages(failure);
      error.forEach(part -> assertThat(message).contains(part.asText()));
      return;
    }
    assertThat(failure).isNull();
    assertThat(rows).containsExactlyInAnyOrderElementsOf(expected.required("rows"));
    if (expected.has("inferred")) {
      assertThat(schema[0]).isEqualTo(StructType.fromDDL(expected.get("inferred").asText()));
    }
  }

  static Stream<Arguments> realFiles() throws IOException {
    List<String[]> sources =
        Files.readAllLines(corpus().resolve("tfrecord/SOURCES.tsv")).stream()
            .skip(1)
            .map(line -> line.split("\t"))
            .toList();
    try (Stream<Path> entries = Files.walk(corpus().resolve("tfrecord"))) {
      assertThat(entries.filter(Files::isRegularFile)).hasSize(sources.size() + 1);
    }
    return sources.stream()
        .map(
            source ->
                Arguments.of(
                    source[0] + "/" + source[1],
                    source[6],
                    source[7],
                    Integer.parseInt(source[8])));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("realFiles")
  void readsARealFileAsTensorFlowDoes(String name, String recordType, String compression, int count)
      throws IOException {
    Path file = corpus().resolve("tfrecord").resolve(name);
    List<byte[]> records;
    try (TensorFlowRuntime runtime = new TensorFlowRuntime()) {
      records = runtime.readBytes(file, compression.equals("gzip") ? "GZIP" : "");
    }
    assertThat(records).hasSize(count);
    assertThat(
            reader()
                .option("recordType", "ByteArray")
                .load(file.toString())
                .as(Encoders.BINARY())
                .collectAsList())
        .containsExactlyElementsOf(records);

    if (!Set.of("Example", "SequenceExample").contains(recordType)) {
      assertThatThrownBy(() -> reader().load(file.toString()))
          .hasMessageContaining("recordType=ByteArray");
      return;
    }
    List<Row> rows = reader().load(file.toString()).collectAsList();
    assertThat(rows).hasSize(count);
    for (int i = 0; i < count; i++) {
      assertSameValues(rows.get(i), SequenceExample.parseFrom(records.get(i)));
    }
  }

  private static void assertSameValues(Row row, SequenceExample record) {
    Map<String, Object> expected = new HashMap<>();
    record
        .getContext()
        .getFeatureMap()
        .forEach(
            (name, feature) -> {
              List<?> values = valuesOf(feature);
              boolean array = row.schema().apply(name).dataType() instanceof ArrayType;
              if (array && feature.getKindCase() != Feature.KindCase.KIND_NOT_SET) {
                expected.put(name, values);
              } else if (!values.isEmpty()) {
                assertThat(values).hasSize(1);
                expected.put(name, values.get(0));
              }
            });
    record
        .getFeatureLists()
        .getFeatureListMap()
        .forEach(
            (name, list) ->
                expected.put(
                    record.getContext().containsFeature(name) ? name + "#list" : name,
                    list.getFeatureList().stream().map(CorpusTest::valuesOf).toList()));

    assertThat(
            plain(
                row,
                value ->
                    value instanceof String text
                        ? ByteString.copyFromUtf8(text)
                        : value instanceof byte[] bytes ? ByteString.copyFrom(bytes) : value))
        .isEqualTo(expected);
  }

  private static List<?> valuesOf(Feature feature) {
    return Stream.of(
            feature.getBytesList().getValueList(),
            feature.getFloatList().getValueList(),
            feature.getInt64List().getValueList())
        .flatMap(List::stream)
        .toList();
  }

  /** Goes through text, so that numbers get the node types of the expected ones. */
  private static JsonNode asJson(Row row) {
    try {
      return JSON.readTree(
          JSON.writeValueAsString(
              plain(
                  row,
                  value ->
                      value instanceof byte[] bytes
                          ? "hex:" + HexFormat.of().formatHex(bytes)
                          : value)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A row as a map without its nulls, and arrays as lists. */
  private static Object plain(Object value, UnaryOperator<Object> leaf) {
    if (value instanceof Row row) {
      return IntStream.range(0, row.size())
          .filter(i -> !row.isNullAt(i))
          .boxed()
          .collect(
              Collectors.toMap(i -> row.schema().fieldNames()[i], i -> plain(row.get(i), leaf)));
    } else if (value instanceof scala.collection.Seq<?> list) {
      return ScalaCollections.toList(list).stream().map(element -> plain(element, leaf)).toList();
    }
    return leaf.apply(value);
  }

  private static Map<String, String> texts(JsonNode object) {
    Map<String, String> texts = new HashMap<>();
    object.fieldNames().forEachRemaining(key -> texts.put(key, object.get(key).asText()));
    return texts;
  }
}
