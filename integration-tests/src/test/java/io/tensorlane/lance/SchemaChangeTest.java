package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("smoke")
class SchemaChangeTest extends LanceTestBase {
  @Test
  void widensAColumnAndKeepsItsValues() {
    String rows =
        "SELECT int(id) AS id, if(id = 3, null, float(id / 3)) AS x, decimal(id) AS price, array(named_struct('n', tinyint(id))) AS list, array(float(id), 1F) AS v, 'kept' AS other FROM range(0, 9, 1, 2)";
    writer(rows).option("vectorColumns", "v:2").save(path());
    sql("ALTER TABLE $t CREATE INDEX i USING btree (id)");
    sql("DELETE FROM $t WHERE id = 5");
    List.of(
            "id TYPE BIGINT",
            "x TYPE DOUBLE",
            "price TYPE DECIMAL(20, 2)",
            "list.element.n TYPE INT",
            "v.element TYPE DOUBLE")
        .forEach(change -> sql("ALTER TABLE $t ALTER COLUMN " + change));
    sql(
        "INSERT INTO $t VALUES (3000000000, 0.1, 0.25, array(named_struct('n', 1000)), array(0.1, 0.2), 'new')");

    assertSameRows(
        load().where("id < 9"),
        spark
            .sql(rows)
            .where("id <> 5")
            .selectExpr(
                "bigint(id)",
                "double(x)",
                "CAST(price AS DECIMAL(20, 2))",
                "CAST(list AS ARRAY<STRUCT<n: INT>>)",
                "CAST(v AS ARRAY<DOUBLE>)",
                "other"));
    assertThat(text(load().where("id = 3000000000")))
        .containsExactly("{3000000000, 0.1, 0.25, [{1000}], [0.1, 0.2], new}");
    assertThat(load().schema().apply("v").metadata().getLong("arrow.fixed-size-list.size"))
        .isEqualTo(2);
    assertSameRows(reader().option("version", 1).load(path()), spark.sql(rows));
    assertThat(failureOf("ALTER TABLE $t ALTER COLUMN id TYPE DOUBLE"))
        .contains("could change values");
    assertThat(failureOf("ALTER TABLE $t ALTER COLUMN id TYPE STRING"))
        .contains("could change values");
  }

  @Test
  void addsAFieldToAStructAtAnyDepth() {
    append(
        "SELECT id, if(id = 0, null, named_struct('a', if(id = 1, null, id))) AS s, array(named_struct('a', id), null) AS list FROM range(3)");
    sql(
        "ALTER TABLE $t ADD COLUMNS (s.b STRING COMMENT 'new' FIRST, list.element.c ARRAY<INT>, top INT)");
    sql(
        "INSERT INTO $t VALUES (3, named_struct('b', 'x', 'a', 3), array(named_struct('a', 3, 'c', array(1))), 1)");
    assertThat(text(load()))
        .containsExactly(
            "{0, null, [{0, null}, null], null}",
            "{1, {null, null}, [{1, null}, null], null}",
            "{2, {null, 2}, [{2, null}, null], null}",
            "{3, {x, 3}, [{3, [1]}], 1}");
    assertThat(ids(load().where("s IS NULL OR s.b = 'x'"))).containsExactly(0L, 3L);
    assertThat(operations()).containsExactly("CREATE", "ALTER", "APPEND");
  }

  @Test
  void mergeSchemaWorksThroughNamesAndBesideAReplacement() throws Exception {
    append("SELECT 1L AS id, named_struct('a', 1) AS s");
    String wider = "SELECT 2L AS id, named_struct('a', 2, 'b', 2) AS s, 'x' AS more";
    assertThatThrownBy(() -> writer(wider).mode("append").saveAsTable(name()))
        .isInstanceOf(AnalysisException.class);
    writer(wider).mode("append").option("mergeSchema", true).saveAsTable(name());
    spark.sql("SELECT 3L AS id, 3 AS third").writeTo(name()).option("mergeSchema", "true").append();
    writer("SELECT 3L AS id, 4 AS fourth")
        .mode("overwrite")
        .option("replaceWhere", "id = 3")
        .option("mergeSchema", true)
        .save(path());
    // Without the option Spark still casts.
    writer(load().where("id = 1").withColumn("id", functions.lit(4.0)))
        .mode("append")
        .saveAsTable(name());

    assertThat(text(load()))
        .containsExactly(
            "{1, {1, null}, null, null, null}",
            "{2, {2, 2}, x, null, null}",
            "{3, null, null, null, 4}",
            "{4, {1, null}, null, null, null}");
  }

  @Test
  void mergeEvolvesTheSchemaWhereSparkHasTheClause() {
    assumeFalse(SPARK_3);
    append("SELECT id, named_struct('a', id) AS s FROM range(2)");
    String source =
        "SELECT id, named_struct('a', id, 'b', 1) AS s, 'x' AS more, 0 AS unused FROM range(1, 3)";
    sql(
        "MERGE WITH SCHEMA EVOLUTION INTO $t t USING ("
            + source
            + ") n ON t.id = n.id WHEN MATCHED THEN UPDATE SET t.more = n.more");
    assertThat(text(load())).containsExactly("{0, {0}, null}", "{1, {1}, x}");
    sql(
        "WITH n AS ("
            + source
            + ") MERGE WITH SCHEMA EVOLUTION INTO $t t USING n ON t.id = n.id WHEN NOT MATCHED THEN INSERT *");
    assertThat(text(load().sort("id")))
        .containsExactly(
            "{0, {0, null}, null, null}", "{1, {1, null}, x, null}", "{2, {2, 1}, x, 0}");
  }

  @Test
  void aNameWithADotComesBack() {
    Dataset<Row> rows =
        spark.sql(
            "SELECT id AS `user.id`, -id AS user_id, concat('w', id) AS `a.Text`, binary('x') AS `image.bytes`, array(float(id), 0F) AS `Image.v`, named_struct('p.q', id, 'r', 1) AS `s.t`, id % 2 AS `by.day` FROM range(0, 300, 1, 1)");
    writer(rows)
        .option("blobColumns", "image.bytes")
        .option("vectorColumns", "Image.v:2")
        .partitionBy("`by.day`")
        .save(path());
    assertSameRows(load().sort("`user.id`"), rows);
    assertThat(load().columns()).isEqualTo(rows.columns());
    assertThat(
            new OtherClient(path())
                .<String>get(table -> table.getSchema().getFields().get(0).getName()))
        .isEqualTo("user_id_2");

    Map.of("user.id", "ZONEMAP", "a.Text", "INVERTED", "Image.v", "IVF_FLAT", "by.day", "BITMAP")
        .forEach(table()::createIndex);
    table().createIndex("user.id", "BLOOM_FILTER", Map.of("name", "bloom"));
    writer(rows.limit(1)).mode("append").save(path());
    sql("UPDATE $t SET `a.Text` = 'changed' WHERE `user.id` = 7 AND `by.day` = 1");
    sql("ALTER TABLE $t ADD COLUMN a_Text INT");
    sql("ALTER TABLE $t RENAME COLUMN user_id TO `minus.id`");
    sql("OPTIMIZE $t SORT BY `user.id`");
    assertThat(text(table().search("changed").selectExpr("`minus.id`", "`s.t`.`p.q`", "a_Text")))
        .containsExactly("{-7, 7, null}");
    assertThat(
            text(
                table()
                    .vectorSearch("Image.v")
                    .numResults(1)
                    .nearestTo(new float[] {9, 0})
                    .select("`user.id`")))
        .containsExactly("{9}");
    assertThat(text(load().where("`user.id` = 8").select("`s.t`.r", "`a.Text`")))
        .containsExactly("{1, w8}");
    assertThat(table().indexes().where("num_unindexed_rows = 0").count()).isEqualTo(5);
  }

  @Test
  void aNewTableMayHaveStableRowIds() {
    sql(
        "CREATE TABLE $t TBLPROPERTIES (enable_stable_row_ids = true) AS SELECT id FROM range(0, 3, 1, 1)");
    sql("UPDATE $t SET id = 10 WHERE id = 1");
    writer("SELECT 3L AS id, 1 AS more").mode("append").option("mergeSchema", true).save(path());
    assertThat(text(load().select("id", "_rowid").where("id = 10"))).containsExactly("{10, 1}");
    assertThat(text(load().where("id = 3"))).containsExactly("{3, 1}");
    assertThat(failureOf("REPLACE TABLE $t (a INT, b INT) PARTITIONED BY (a)"))
        .contains("stable row ids");
  }
}
