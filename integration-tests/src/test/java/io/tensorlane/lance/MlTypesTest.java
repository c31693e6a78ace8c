package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.within;

import io.tensorlane.support.Python;
import java.util.List;
import java.util.Map;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MlTypesTest extends LanceTestBase {
  private String python(String... arguments) throws Exception {
    return Python.run(folder, "lance_peer.py", arguments);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "float16  | array<float>  | [0.099975586, 3.140625]",
        "BFloat16 | array<float>  | [0.100097656, 3.140625]",
        "float32  | array<float>  | [0.1, 3.14159]",
        "float64  | array<double> | [0.1, 3.14159]"
      })
  void vectorsAreRoundedToTheirElementTypeInEveryLaterWrite(
      String type, String read, String values) {
    String rows = "SELECT %dL AS id, array(0.1D, 3.14159D) AS Emb";
    writer(rows.formatted(0)).option("vectorColumns", "emb:2:" + type).save(path());
    writer(rows.formatted(0))
        .mode("overwrite")
        .option("vectorColumns", "emb:2:" + type)
        .save(path());
    append(rows.formatted(1));
    sql("INSERT INTO $t " + rows.formatted(2));
    append("SELECT 3L AS id");
    table().updateColumns(sql(rows.formatted(3)), Map.of("key", "id"));
    table().optimize();

    assertThat(load().schema().apply("Emb").dataType().simpleString()).isEqualTo(read);
    assertThat(text(load().select("Emb"))).hasSize(4).containsOnly("{" + values + "}");
    assertThat(
            table()
                .vectorSearch("emb")
                .nearestTo(new float[] {0, 3})
                .first()
                .<Float>getAs("_distance"))
        .isCloseTo(0.03f, within(0.001f));
  }

  @Test
  void mllibsVectorsBecomeArrays() {
    Dataset<Row> rows =
        spark
            .createDataFrame(
                List.of(
                    RowFactory.create(Vectors.dense(1, 2, 3)),
                    RowFactory.create(Vectors.sparse(3, new int[] {1}, new double[] {0.5})),
                    RowFactory.create((Object) null)),
                new StructType().add("features", SQLDataTypes.VectorType()))
            .coalesce(1);
    writer(rows).option("vectorColumns", "features:3:float32").save(path());
    writer(rows).mode("append").save(path());
    writer(rows).option("vectorColumns", "features:3").save(path() + "2");

    table()
        .updateColumns(
            load().where("features IS NULL").select("_rowaddr").crossJoin(rows.limit(1)).limit(1));
    assertThat(load().where("features IS NULL").count()).isEqualTo(1);
    assertThat(text(load().distinct()))
        .containsExactlyInAnyOrder("{[1.0, 2.0, 3.0]}", "{[0.0, 0.5, 0.0]}", "{null}");
    assertThat(reader().load(path() + "2").schema().simpleString())
        .isEqualTo("struct<features:array<double>>");
    assertThat(
            messages(
                catchThrowable(
                    () -> writer(rows).option("vectorColumns", "features:4").save(path() + "3"))))
        .contains("has the length 3");
  }

  @Test
  void aTensorHasItsShapeInItsMetadata() throws Exception {
    Metadata shape =
        new MetadataBuilder()
            .putLongArray("arrow.fixed_shape_tensor.shape", new long[] {3, 2})
            .build();
    writer(
            sql("SELECT sequence(1, 6) AS image, array(1F, 2F, 3F, 4F, 5F, 6F) AS m")
                .withMetadata("m", shape))
        .option("vectorColumns", "image:1x2x3:uint8")
        .save(path());
    writer(load()).save(path() + "2");

    StructType copy = reader().load(path() + "2").schema();
    assertThat(copy.apply("image").metadata().getLongArray("arrow.fixed_shape_tensor.shape"))
        .containsExactly(1, 2, 3);
    assertThat(copy.apply("m").metadata().getLongArray("arrow.fixed_shape_tensor.shape"))
        .containsExactly(3, 2);
    if (Python.isPresent()) {
      assertThat(python("types", path() + "2"))
          .contains("value_type=uint8, shape=[1,2,3]", "value_type=float, shape=[3,2]");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "array(1F)        | v:1:half    | Use one of [float16, bfloat16",
        "array(1F)        | v:1:int8    | does not fit",
        "array(1F)        | v:2x0       | cannot have the length '0'",
        "array(1F)        | v:9999x9999 | cannot have the length '99980001'",
        "array(array(1F)) | v:1x1       | Use flatten",
        "array(70000F)    | v:1:float16 | 70000.0",
        "array(300)       | v:1:uint8   | 300"
      })
  void whatDoesNotFitIsRefused(String value, String declared, String message) {
    assertThat(
            messages(
                catchThrowable(
                    () ->
                        writer("SELECT " + value + " AS v")
                            .option("vectorColumns", declared)
                            .save(path()))))
        .contains(message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1"})
  @EnabledIfSystemProperty(named = Python.PROPERTY, matches = ".+")
  void aTableOfPythonsTypesTakesEveryChange(String format) throws Exception {
    python("write_unusual", path(), format);
    String types = python("types", path());

    sql("UPDATE $t SET kind = 'fox', doc = '{\"b\": [2]}' WHERE id = 0");
    sql("DELETE FROM $t WHERE id = 2");
    sql("INSERT INTO $t SELECT id + 10, kind, s, doc, nothing, brain FROM $t WHERE id = 1");
    sql("ALTER TABLE $t ADD COLUMN more INT");
    sql("ALTER TABLE $t DROP COLUMN more");
    table().updateColumns(sql("SELECT 3L AS id, 'owl' AS kind"), Map.of("key", "id"));
    table().createIndex("id", "BTREE");
    table().optimize();
    sql("INSERT OVERWRITE $t SELECT * FROM $t");

    assertThat(text(load().sort("id")))
        .containsExactly(
            "{0, fox, {7, null}, {\"b\":[2]}, null, 1.5}",
            "{1, null, {7, null}, {\"a\":1}, null, -2.0}",
            "{3, owl, {null, null}, \"x\", null, 256.0}",
            "{11, null, {7, null}, {\"a\":1}, null, -2.0}");
    assertThat(python("types", path())).isEqualTo(types);
    assertThat(python("values", path(), "kind", "nothing"))
        .isEqualTo("[['fox', None, 'owl', None], [None, None, None, None]]");
    assertThat(messages(catchThrowable(() -> append("SELECT '{' AS doc"))))
        .containsIgnoringCase("json");
  }

  @Test
  @EnabledIfSystemProperty(named = Python.PROPERTY, matches = ".+")
  void aDictionaryNeverOutgrowsItsKeys() throws Exception {
    python("write_unusual", path(), "2.1");
    String rows = "SELECT id, string(id %% %d) AS kind FROM range(10, 1010, 1, 1)";

    writer(rows.formatted(60)).option("batch_size", 100).mode("append").save(path());

    assertSameRows(load().where("id >= 10").select("id", "kind"), sql(rows.formatted(60)));
    assertThat(messages(catchThrowable(() -> append(rows.formatted(200)))))
        .contains("'kind'", "distinct values");

    writer("SELECT id, string(id % 100 + 100) AS kind FROM range(2000, 202000, 1, 1)")
        .option("batch_size", 200_000)
        .mode("append")
        .save(path());
    table().updateColumns(sql("SELECT 2000L AS id, '101' AS kind"), Map.of("key", "id"));
    table().optimize();
    assertThat(load().where("kind = '101'").count()).isEqualTo(2001);
  }
}
