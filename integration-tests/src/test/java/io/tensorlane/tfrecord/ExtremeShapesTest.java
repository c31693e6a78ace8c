package io.tensorlane.tfrecord;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("long")
class ExtremeShapesTest extends SparkTestBase {
  @Test
  void tenThousandSmallFilesInNestedFolders() throws IOException {
    for (int id = 0; id < 10_000; id++) {
      Path parent =
          Files.createDirectories(
              folder.resolve("day=%d/hour=%d".formatted(id / 500, id / 20 % 25)));
      Files.write(parent.resolve("shard-" + id), ReferenceFiles.frames(ReferenceFiles.withId(id)));
    }

    for (Route route : Route.values()) {
      use(route);
      Dataset<Row> placed = load().where("day = id DIV 500 AND hour = id DIV 20 % 25");
      assertThat(ids(placed).equals(range(10_000))).isTrue();
    }
    assertThat(reader().option("recursiveFileLookup", true).load(folder.toString()).count())
        .isEqualTo(10_000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"tfrecord", "lance"})
  void fiveThousandFeatures(String format) {
    List<DataType> types = List.of(DataTypes.LongType, DataTypes.FloatType, DataTypes.StringType);
    StructType schema =
        new StructType(
            IntStream.range(0, 5000)
                .mapToObj(
                    column ->
                        DataTypes.createStructField(
                            "f%04d".formatted(column), types.get(column % 3), true))
                .toArray(StructField[]::new));
    List<Row> rows =
        IntStream.range(0, 200)
            .mapToObj(
                row ->
                    RowFactory.create(
                        IntStream.range(0, 5000).mapToObj(column -> cell(row, column)).toArray()))
            .toList();
    String path = folder.resolve("wide").toString();

    spark.createDataFrame(rows, schema).write().format(format).save(path);
    Dataset<Row> stored = spark.read().format(format).load(path);

    assertThat(stored.schema().catalogString().equals(schema.catalogString())).isTrue();
    List<Row> read = stored.collectAsList();
    assertThat(read.size() == rows.size() && Set.copyOf(read).equals(Set.copyOf(rows))).isTrue();
    assertThat(json(stored.select("f0000", "f4999").where("f0000 = 5000")))
        .containsExactly("{'f0000':5000,'f4999':9999.0}");
  }

  @ParameterizedTest
  @CsvSource({"tfrecord, none", "tfrecord, gzip", "lance,"})
  void aRecordOfTwoHundredMegabytes(String format, String compression) {
    Dataset<Row> rows =
        spark
            .range(0, 3, 1, 1)
            .selectExpr("id", "repeat(md5(string(id)), IF(id = 1, 6553600, 1)) AS text");
    String path = folder.resolve("large").toString();

    rows.write()
        .format(format)
        .options(compression == null ? Map.of() : Map.of("compression", compression))
        .save(path);

    String[] digest = {"id", "octet_length(text) AS bytes", "xxhash64(text) AS hash"};
    assertThat(json(spark.read().format(format).load(path).selectExpr(digest)))
        .containsExactlyInAnyOrderElementsOf(json(rows.selectExpr(digest)))
        .anyMatch(row -> row.contains("209715200"));
  }

  private static Object cell(int row, int column) {
    long value = row * 5000L + column;
    return value % 7 == 6
        ? null
        : List.<Object>of(value, (float) value, "v" + value).get(column % 3);
  }
}
