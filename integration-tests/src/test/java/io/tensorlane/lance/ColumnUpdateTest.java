package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.api.CommitConflictException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class ColumnUpdateTest extends LanceTestBase {
  private void store() {
    writer("SELECT id, 'old' AS label, id * 10 AS n FROM range(0, 6, 1, 1)")
        .option("max_rows_per_file", 3)
        .save(path());
  }

  private Dataset<Row> relabelled(String condition) {
    return load().where(condition).selectExpr("_rowaddr", "_fragid", "'new' AS label");
  }

  private List<String> labels() {
    return load().sort("id").select("label").as(Encoders.STRING()).collectAsList();
  }

  private long tableBytes() throws IOException {
    return dataFiles().stream().mapToLong(file -> file.toFile().length()).sum();
  }

  @Test
  void onlyTheGivenColumnsOfTheMatchedFragmentsAreWritten() throws IOException {
    writer(
            "SELECT id, 'old' AS label, aes_encrypt(rpad(string(id), 20000), '0123456789abcdef') AS image FROM range(0, 100, 1, 2)")
        .save(path());
    sql("DELETE FROM $t WHERE id = 1");
    List<String> images = bytes(load().select("image"));
    long before = tableBytes();

    Row report =
        table()
            .updateColumns(
                sql("SELECT id, if(id = 2, null, 'new') AS LABEL FROM range(-5, 4)"),
                Map.of("key", "id"))
            .first();

    assertThat(report.toString()).isEqualTo("[3,1,3]");
    assertThat(labels().subList(0, 4)).containsExactly("new", null, "new", "old");
    assertThat(bytes(load().select("image"))).isEqualTo(images);
    assertThat(tableBytes()).isLessThan(before + before / 100);
    assertThat(table().updateColumns(relabelled("id < 0")).first().toString()).isEqualTo("[0,0,3]");
  }

  @Test
  void aBackfillOfTheNullsCanBeResumed() {
    store();
    table()
        .addColumns(
            load().where("id = 0").selectExpr("_rowaddr", "array(0F, 0F) AS emb"),
            Map.of("vectorColumns", "emb:2"));
    String rest =
        "SELECT _rowaddr, array(id, 1) AS emb FROM %s WHERE emb IS NULL LIMIT 3".formatted(name());

    for (long matched : List.of(3L, 2L, 0L)) {
      Dataset<Row> report =
          SPARK_3
              ? table().updateColumns(sql(rest))
              : spark.sql("CALL lance.system.update_columns('%s', \"%s\")".formatted(path(), rest));
      assertThat(report.first().<Long>getAs("rows_matched")).isEqualTo(matched);
    }
    assertThat(text(load().selectExpr("sum(emb[0])", "sum(emb[1])")))
        .containsExactly("{15.0, 5.0}");
  }

  @Test
  void aColumnThatCannotBeNullGetsAValueForDeletedRowsToo() {
    sql("CREATE TABLE $t (id BIGINT, label STRING NOT NULL)");
    sql("INSERT INTO $t SELECT id, 'old' FROM range(0, 3, 1, 1)");
    sql("DELETE FROM $t WHERE id = 0");

    table().updateColumns(relabelled("id = 2"));

    assertThat(labels()).containsExactly("old", "new");
    assertThat(
            messages(
                catchThrowable(
                    () ->
                        table()
                            .updateColumns(
                                load().selectExpr("_rowaddr", "string(null) AS label")))))
        .contains("does not allow");
  }

  @Test
  void valuesAreCheckedAsUpdateChecksThem() {
    sql("CREATE TABLE $t (id BIGINT, code VARCHAR(3), s STRUCT<a: INT, b: INT>)");
    sql("INSERT INTO $t VALUES (0, 'a', (1, 2)), (1, 'b', (1, 2))");
    Consumer<String> update =
        values ->
            table()
                .updateColumns(
                    sql("SELECT _rowaddr, " + values + " FROM $t WHERE id = 1"),
                    Map.of("key", "_rowaddr"));

    update.accept("'xyz' AS code, named_struct('B', 4L, 'a', 3) AS s");

    assertThat(messages(catchThrowable(() -> update.accept("'long' AS code")))).contains("length");
    assertThatThrownBy(() -> update.accept("named_struct('a', 7, 'bb', 8) AS s"))
        .hasMessageContaining("[a, bb]");
    assertThatThrownBy(() -> table().updateColumns(sql("SELECT 'x' AS code"), Map.of("key", "id")))
        .hasMessageContaining("no column 'id'");
    assertThat(text(load().sort("id"))).containsExactly("{0, a, {1, 2}}", "{1, xyz, {3, 4}}");
  }

  @Test
  void indexesOfTheColumnGiveNoOldValue() {
    store();
    table().createIndex("label", "BITMAP");
    table().createIndex("label", "INVERTED", Map.of("name", "words"));
    table().createIndex("n", "ZONEMAP");

    table()
        .updateColumns(load().where("id = 1").selectExpr("_rowaddr", "'new' AS label", "99 AS n"));

    for (int round = 0; round < 2; round++) {
      for (String condition : List.of("label = 'new'", "lance_match(label, 'new')", "n = 99")) {
        assertThat(ids(load().where(condition))).as(condition).containsExactly(1L);
      }
      assertThat(load().where("lance_match(label, 'old')").count()).isEqualTo(5);
      table().optimize(Map.of("target_rows_per_fragment", 3));
    }
  }

  @Test
  void otherJobsChangesAreKeptOrAreAConflict() {
    store();
    Dataset<Row> early = relabelled("id < 2");
    sql("DELETE FROM $t WHERE id = 1");
    table().updateColumns(load().selectExpr("_rowaddr", "-n AS n"));
    table().updateColumns(early);
    assertThat(text(load().where("id < 3"))).containsExactly("{0, new, 0}", "{2, old, -20}");

    for (Runnable rival :
        List.<Runnable>of(
            () -> table().updateColumns(relabelled("id = 4")),
            () -> sql("UPDATE $t SET n = 0 WHERE id = 5"),
            () -> table().optimize(),
            () -> sql("ALTER TABLE $t DROP COLUMN label"))) {
      Dataset<Row> stale = load().where("id = 3").selectExpr("_rowaddr", "'lost' AS label");
      rival.run();
      assertThatThrownBy(() -> table().updateColumns(stale))
          .isInstanceOf(CommitConflictException.class);
    }
  }

  @Test
  void mistakesChangeNothing() {
    store();
    Map<String, String> key = Map.of("key", "id");

    assertThatThrownBy(() -> table().updateColumns(sql("SELECT 1L AS id, 2 AS other"), key))
        .hasMessageContaining("no column 'other'");
    assertThatThrownBy(() -> table().updateColumns(sql("SELECT 1L AS id, array(2) AS n"), key))
        .hasMessageContaining("`n`");
    assertThatThrownBy(() -> table().updateColumns(sql("SELECT 1L AS id, 2 AS n")))
        .hasMessageContaining("_rowaddr");
    assertThat(
            messages(
                catchThrowable(
                    () ->
                        table().updateColumns(sql("SELECT 1L AS id, id AS n FROM range(2)"), key))))
        .contains("more than one row");
    if (!SPARK_3) {
      assertThat(
              failureOf(
                  "CALL lance.system.update_columns('%s', 'WITH a AS (SELECT 1) INSERT INTO $t SELECT * FROM $t')"
                      .formatted(path())))
          .contains("neither a name nor a query");
    }
    assertThat(latestVersion()).isEqualTo(1);
  }
}
