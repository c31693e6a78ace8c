package io.tensorlane.tfrecord;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class ExportSchemaTest extends SparkTestBase {
  private static final String TYPED =
      "SELECT true flag, DATE'2024-02-29' day, named_struct('a', 1Y, 'b', array('x')) s, array(7) one, INTERVAL '3' MONTH gap,"
          + " map('k', array(1.5F)) m, array(array(1, 2), array()) boxes";

  @ParameterizedTest
  @EnumSource(Route.class)
  @Tag("smoke")
  void anExportIsReadWithItsTypesAndNoPass(Route route) throws IOException {
    use(route);
    writer(spark.sql(TYPED + ", 1 part"))
        .partitionBy("part")
        .mode("append")
        .save(folder.toString());
    assertThat(json(reader().load(folder + "/part=1"))).isEqualTo(json(spark.sql(TYPED)));
    Files.writeString(dataFiles(folder).get(0), "no record");
    assertThat(load().drop("part").schema().toDDL())
        .isEqualTo(spark.sql(TYPED).schema().asNullable().toDDL());
  }

  @Test
  void theLayoutIsThatOfTfds() {
    append(
        "SELECT map('k', array(5, 6), 'l', array()) m, array(array(array(1), array(2, 3)), array()) deep");
    assertThat(json(reader().option("inferArrays", true).load(folder.toString())))
        .containsExactly(
            "{'deep/ragged_flat_values':[1,2,3],'deep/ragged_row_lengths_0':[2,0],'deep/ragged_row_lengths_1':[1,2],"
                + "'m/key':['k','l'],'m/value/ragged_flat_values':[5,6],'m/value/ragged_row_lengths_0':[2,0]}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"array(1, 1) | add up to 2", "array(4, -1) | no length", "array('3') | no length"})
  void rowLengthsThatDoNotFitAreAnError(String lengths, String cause) {
    append(
        "SELECT array(1, 2, 3) `a/ragged_flat_values`, %s `a/ragged_row_lengths_0`"
            .formatted(lengths));
    assertThat(messages(catchThrowable(() -> load("a ARRAY<ARRAY<INT>>").collectAsList())))
        .contains("feature 'a'", cause);
  }

  @Test
  void appendsAreMergedUnlessTheyDisagree() {
    append("SELECT true a");
    append("SELECT false a, DATE'1970-01-02' b");
    assertThat(json(load()))
        .containsExactlyInAnyOrder("{'a':true}", "{'a':false,'b':'1970-01-02'}");
    append("SELECT 7 a");
    assertThat(json(load())).containsExactlyInAnyOrder("{'a':1}", "{'a':0,'b':1}", "{'a':7}");
    writer(spark.sql("SELECT true a")).mode("overwrite").save(folder.toString());
    assertThat(json(load())).containsExactly("{'a':true}");
    assertThat(schemaFiles()).hasSize(1);
  }

  @Test
  void anotherWritersFileOrADamagedSchemaMeansInference(@TempDir Path other) throws IOException {
    append("SELECT true a");
    writer(spark.sql("SELECT 7 a, 'x' b")).mode("append").save(other.toString());
    Path added = Files.move(dataFiles(other).get(0), folder.resolve("added.tfrecord"));
    assertThat(json(load())).containsExactlyInAnyOrder("{'a':1}", "{'a':7,'b':'x'}");

    Files.delete(added);
    Path schema = schemaFiles().get(0);
    Files.writeString(schema, Files.readString(schema).replace("boolean", "date"));
    assertThat(json(load())).containsExactly("{'a':1}");
    append("SELECT true a");
    assertThat(json(load())).containsExactly("{'a':true}", "{'a':true}");
  }

  @Test
  void daliIndexesGiveEachFramesOffsetAndSize() throws IOException {
    Dataset<Row> records = spark.sql("SELECT binary(repeat('x', id * 100)) FROM range(0, 3, 1, 1)");
    writer(records)
        .option("recordType", "ByteArray")
        .option("daliIndex", true)
        .mode("overwrite")
        .save(folder.toString());
    assertThat(Files.readAllLines(Path.of(dataFiles(folder).get(0) + ".idx")))
        .containsExactly("0 16", "16 116", "132 216");
    assertThat(reader().option("recordType", "ByteArray").load(folder.toString()).count())
        .isEqualTo(3);
    assertThatThrownBy(
            () ->
                writer(records)
                    .option("daliIndex", true)
                    .option("compression", "gzip")
                    .save(folder + "/other"))
        .hasMessageContaining("uncompressed");
  }

  static IntStream seeds() {
    return FolderModelTest.seeds();
  }

  /** Spark compares nested values by their bytes, so those must be its own too. */
  @ParameterizedTest
  @MethodSource("seeds")
  void randomNestingComesBackByteForByte(int seed) {
    Random random = new Random(seed);
    String[] columns =
        IntStream.range(0, 20)
            .mapToObj(
                i -> "IF(id = %d, NULL, array(%s)) c%d".formatted(i, value(random, 3, "id"), i))
            .toArray(String[]::new);
    Dataset<Row> rows = spark.range(0, 8, 1, 1).selectExpr(columns);
    writer(rows)
        .option("recordType", seed % 2 == 0 ? "Example" : "SequenceExample")
        .mode("overwrite")
        .save(folder.toString());
    assertThat(bytesOf(load())).as(String.join(", ", columns)).isEqualTo(bytesOf(rows));
  }

  private static String value(Random random, int depth, String number) {
    String each = "i" + depth;
    String numbers =
        "slice(array(1L, 2L, 3L), 1, (%s + %d) %% 4)".formatted(number, random.nextInt(4));
    return switch (depth == 0 ? 0 : random.nextInt(4)) {
      case 0 ->
          List.of(
                  "%s %% 2 = 0",
                  "tinyint(%s)",
                  "-%s",
                  "float(%s)",
                  "repeat('é', %s)",
                  "binary(string(%s))",
                  "cast(%s AS DECIMAL(25, 2))",
                  "date_from_unix_date(%s)")
              .get(random.nextInt(8))
              .formatted(number);
      case 1 -> "transform(%s, %s -> %s)".formatted(numbers, each, value(random, depth - 1, each));
      case 2 ->
          "map_from_entries(transform(%s, %s -> struct(string(%2$s), %s)))"
              .formatted(numbers, each, value(random, depth - 1, each));
      default ->
          "named_struct('a', %s, 'b', %s)"
              .formatted(value(random, depth - 1, number), value(random, depth - 1, number));
    };
  }

  private static List<String> bytesOf(Dataset<Row> rows) {
    return Stream.of(rows.queryExecution().executedPlan().executeCollect())
        .map(row -> HexFormat.of().formatHex(((UnsafeRow) row).getBytes()))
        .toList();
  }

  private List<Path> schemaFiles() {
    return Stream.of(folder.toFile().list())
        .filter(name -> name.startsWith(".tensorlane-schema"))
        .map(folder::resolve)
        .toList();
  }
}
