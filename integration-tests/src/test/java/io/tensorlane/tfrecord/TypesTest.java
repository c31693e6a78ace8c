package io.tensorlane.tfrecord;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.connector.interop.ScalaCollections;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.FeatureList;
import org.tensorflow.proto.SequenceExample;

class TypesTest extends SparkTestBase {
  private static final List<String> VALUES =
      List.of(
          "true",
          "-128Y",
          "-32768S",
          "-2147483648",
          "-9223372036854775808L",
          "DATE '1500-02-28'",
          "TIMESTAMP '1969-12-31 23:59:59.999999'",
          "TIMESTAMP_NTZ '2026-03-29 02:30:00'",
          "float('NaN')",
          "double('-Infinity')",
          "0.15625D",
          "CAST(-19.99 AS decimal(6,2))",
          "CAST(1.5 AS decimal(38,18))",
          "'żółć 日本'",
          "''",
          "X'ffd800'");

  @ParameterizedTest
  @EnumSource
  void everyTypeRoundTripsAloneInArraysAndInStructs(Route route) {
    use(route);
    List<String> columns = new ArrayList<>(List.of("NULL AS nothing"));
    for (String shape :
        List.of(
            "%s",
            "array(%1$s, %1$s)",
            "array(array(%s), array())",
            "struct(struct(%s AS b) AS a)",
            "array(struct(%s AS a, 1 AS b))")) {
      VALUES.forEach(
          value ->
              columns.add(
                  "IF(id = 0, " + shape.formatted(value) + ", NULL) AS c" + columns.size()));
    }
    Dataset<Row> rows = spark.range(0, 2, 1, 1).selectExpr(columns.toArray(String[]::new));

    Dataset<Row> read = roundTrip(rows, Map.of("recordType", "SequenceExample"));
    assertThat(json(read)).isEqualTo(json(rows));
    // Grouping compares the bytes of nested values, so this fails if a layout differs from Spark's.
    assertThat(read.union(rows).distinct().count()).isEqualTo(2);
  }

  @Test
  void vectorsAreDenseFloats() {
    StructType schema =
        new StructType()
            .add("ml", SQLDataTypes.VectorType())
            .add("mllib", new org.apache.spark.mllib.linalg.VectorUDT())
            .add("steps", DataTypes.createArrayType(SQLDataTypes.VectorType()));
    List<Row> vectors =
        List.of(
            RowFactory.create(
                Vectors.sparse(4, new int[] {1, 3}, new double[] {0.5, -2}),
                org.apache.spark.mllib.linalg.Vectors.dense(1, 2),
                ScalaCollections.toSeq(List.of(Vectors.dense(3, 4)))),
            RowFactory.create(Vectors.dense(new double[0]), null, null));

    assertThat(
            roundTrip(
                    spark.createDataFrame(vectors, schema).coalesce(1),
                    Map.of("recordType", "SequenceExample"))
                .collectAsList())
        .isEqualTo(vectors);
    assertThat(json(reader().option("storedSchema", false).load(folder.toString())))
        .containsExactly(
            "{'ml':[0.0,0.5,0.0,-2.0],'mllib':[1.0,2.0],'steps':[[3.0,4.0]]}", "{'ml':[]}");
  }

  @Test
  void oddNamesAreKeptAsTheyAre() {
    Dataset<Row> rows =
        spark.sql(
            "SELECT 1L `a``b`, 2L `image/class/label`, 3L `user.age`, 4L `with space`, 5L `点击`");
    roundTrip(rows, Map.of());

    assertThat(json(load())).isEqualTo(json(rows));
  }

  @Test
  void flatArraysCanBeFeatureLists() {
    Dataset<Row> rows = spark.sql("SELECT array(1L, 2L) a, array('x') b, array(3L) c");

    assertThat(
            json(roundTrip(rows, Map.of("recordType", "SequenceExample", "featureLists", "a, b"))))
        .isEqualTo(json(rows));
    assertThat(json(reader().option("storedSchema", false).load(folder.toString())))
        .containsExactly("{'a':[[1],[2]],'b':[['x']],'c':3}");
  }

  @Test
  void aFeatureAndAFeatureListOfOneNameWriteBackAsTheyCame(@TempDir Path copy) throws IOException {
    Feature one = ReferenceFiles.withId(1).getFeatures().getFeatureOrThrow("id");
    SequenceExample.Builder record = SequenceExample.newBuilder();
    record.getContextBuilder().putFeature("v", one);
    record
        .getFeatureListsBuilder()
        .putFeatureList("v", FeatureList.newBuilder().addFeature(one).build());
    Files.write(folder.resolve("data"), ReferenceFiles.frames(record.build()));

    assertThat(json(load())).containsExactly("{'v':1,'v#list':[[1]]}");
    writer(load())
        .option("recordType", "SequenceExample")
        .mode(SaveMode.Append)
        .save(copy.toString());
    assertThat(dataFiles(copy).get(0)).hasSameBinaryContentAs(folder.resolve("data"));
  }

  @Test
  void byteArrayRecordsMayBePartitioned() {
    writer(spark.sql("SELECT X'01' payload, 1 p"))
        .option("recordType", "ByteArray")
        .partitionBy("P")
        .mode(SaveMode.Append)
        .save(folder.toString());

    assertThat(
            json(
                reader()
                    .option("recordType", "ByteArray")
                    .load(folder.toString())
                    .selectExpr("hex(byteArray) h", "p + 1 q")))
        .containsExactly("{'h':'01','q':2}");
  }

  @Test
  void byteArrayRecordsTakeAnyColumnNameButNoNull() {
    Dataset<Row> rows =
        spark.sql("SELECT * FROM VALUES (X''), (X'00ff') AS t(payload)").coalesce(1);
    assertThat(json(roundTrip(rows, Map.of("recordType", "ByteArray")))).isEqualTo(json(rows));

    assertThat(
            messages(
                catchThrowable(
                    () ->
                        roundTrip(
                            spark.sql("SELECT binary(NULL) payload"),
                            Map.of("recordType", "ByteArray")))))
        .contains("column 'payload'", "null");
  }

  private Dataset<Row> roundTrip(Dataset<Row> rows, Map<String, String> options) {
    writer(rows).options(options).mode(SaveMode.Append).save(folder.toString());
    return reader().options(options).schema(rows.schema()).load(folder.toString());
  }
}
