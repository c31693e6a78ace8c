package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("smoke")
class ColumnChangeTest extends LanceTestBase {
  @BeforeEach
  void create() {
    append("SELECT id, id * 10 AS a, string(id) AS b FROM range(0, 4, 1, 2)");
  }

  @Test
  void altersWithoutTouchingData() throws IOException {
    table().createIndex("a", "BTREE");
    List<Path> files = dataFiles();
    sql("ALTER TABLE $t DROP COLUMN b");
    sql("ALTER TABLE $t RENAME COLUMN a TO b");
    sql("ALTER TABLE $t SET TBLPROPERTIES ('v.arrow.fixed-size-list.size' = 2)");
    sql("ALTER TABLE $t ADD COLUMNS (a STRUCT<x: ARRAY<INT>> COMMENT 'new' FIRST, v ARRAY<FLOAT>)");
    sql("ALTER TABLE $t ALTER COLUMN id AFTER b");
    sql("ALTER TABLE $t ALTER COLUMN id COMMENT 'key'");
    assertThat(dataFiles()).isEqualTo(files);
    sql("INSERT INTO $t VALUES (named_struct('x', array(1)), 20, 9, array(1F, 2F))");
    assertThat(text(load().where("b = 20")))
        .containsExactly("{null, 20, 2, null}", "{{[1]}, 20, 9, [1.0, 2.0]}");
    assertThat(text(sql("DESCRIBE $t")))
        .contains("{a, struct<x:array<int>>, new}", "{id, bigint, key}");
    assertThat(load().schema().apply("v").metadata().getLong("arrow.fixed-size-list.size"))
        .isEqualTo(2);
    assertThat(text(sql("SELECT * FROM $t VERSION AS OF 1 WHERE id = 2")))
        .containsExactly("{2, 20, 2}");

    assertThat(failureOf("ALTER TABLE $t RENAME COLUMN b TO _rowid")).contains("keeps that name");
    assertThat(failureOf("ALTER TABLE $t ADD COLUMN c INT NOT NULL")).contains("NOT NULL");
    assertThat(failureOf("ALTER TABLE $t REPLACE COLUMNS (id BIGINT)")).contains("would erase");
    assertThat(failureOf("ALTER TABLE $t DROP COLUMNS (a, b, id, v)"))
        .contains("at least one column");
  }

  @Test
  void backfillsByAddressOrKeyInFilesOfTheirOwn() throws IOException {
    sql("DELETE FROM $t WHERE id = 0");
    List<Path> files = dataFiles();
    table()
        .addColumns(
            sql("SELECT array(float(id), 1F) AS `my v`, _rowaddr FROM $t WHERE id < 3"),
            Map.of("vectorColumns", "my v:2"));
    table().addColumns(sql("SELECT id, id > 2 AS mask FROM range(2, 9)"), Map.of("key", "id"));
    assertThat(dataFiles()).containsAll(files).hasSize(5);
    assertThat(text(load()))
        .containsExactly(
            "{1, 10, 1, [1.0, 1.0], null}",
            "{2, 20, 2, [2.0, 1.0], false}",
            "{3, 30, 3, null, true}");
    assertThat(ids(table().vectorSearch("my v").numResults(1).nearestTo(new float[] {9, 1})))
        .containsExactly(2L);

    sql("ALTER TABLE $t DROP COLUMN mask");
    sql("ALTER TABLE $t ADD COLUMN mask STRING");
    assertThat(load().where("mask IS NULL").count()).isEqualTo(3);
    assertThat(table().vacuum(Map.of("retain_hours", 0)).first().getLong(1)).isEqualTo(1);
  }

  @Test
  void aListThatTurnsSparseLateStillGetsOneFile() throws IOException {
    writer("SELECT id FROM range(0, 200000, 1, 1)").mode(SaveMode.Overwrite).save(path());
    String list = "if(id < 70000 OR id % 50000 = 0, array(id), null)";
    table().addColumns(load().selectExpr("_rowaddr", list + " AS list"));
    assertThat(load().where("NOT list <=> " + list).count()).isZero();
    assertThat(dataFiles()).hasSize(2 + 2);
  }

  @Test
  void valuesThatDoNotFitChangeNothing() {
    Map<String, String> byId = Map.of("key", "id");
    assertThatThrownBy(() -> table().addColumns(sql("SELECT 0L AS _rowaddr, 1 AS c")))
        .hasMessageContaining("from one version");
    assertThatThrownBy(() -> table().addColumns(load().select("_rowaddr", "A")))
        .hasMessageContaining("same name");
    assertThatThrownBy(() -> table().addColumns(load().select("id"), byId))
        .hasMessageContaining("no column to write");
    assertThat(
            messages(
                catchThrowable(
                    () -> table().addColumns(sql("SELECT 1L AS id, id AS c FROM range(2)"), byId))))
        .contains("more than one row");
    assertThat(
            messages(
                catchThrowable(
                    () ->
                        table()
                            .addColumns(load().selectExpr("_rowaddr + 1 AS _rowaddr", "1 AS c")))))
        .contains("no row at the address");
    assertThat(latestVersion()).isEqualTo(1);
  }

  @Test
  void addressesFromAnOlderVersionAreUsedOnlyIfTheyStillHold() {
    Dataset<Row> values = load().selectExpr("_rowaddr", "id AS c");
    append("SELECT 9L AS id");
    table().addColumns(values);
    values = load().selectExpr("_rowaddr", "id AS d");
    sql("DELETE FROM $t WHERE id = 1");
    table().addColumns(values);
    assertThat(text(load().select("c", "d")))
        .containsExactly("{0, 0}", "{2, 2}", "{3, 3}", "{null, 9}");

    Dataset<Row> stale = load().selectExpr("_rowaddr", "id AS e");
    sql("UPDATE $t SET a = 0 WHERE id = 2");
    assertThatThrownBy(() -> table().addColumns(stale)).hasMessageContaining("Conflict");
  }
}
