package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tensorlane.api.CommitConflictException;
import io.tensorlane.api.LanceTable;
import io.tensorlane.connector.interop.ScalaCollections;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lance.ReadOptions;

@Tag("smoke")
class RowChangeTest extends LanceTestBase {
  private static final String UPSERT =
      "MERGE INTO $t t USING (SELECT rival(id) AS id, 7L AS x FROM VALUES 0L, 50L AS s(id)) s ON t.id = s.id ";

  @BeforeEach
  void create() {
    append("SELECT id, 0L AS x FROM range(0, 8, 1, 2)");
  }

  @Test
  void eachStatementIsOneVersionThatRewritesOnlyItsRows() throws IOException {
    sql("DELETE FROM $t WHERE id IN (SELECT 1) OR id % 7 = 6");
    assertThat(dataFiles()).hasSize(2);
    sql("UPDATE $t SET x = id * 10 WHERE id = 2");
    sql(
        """
        MERGE INTO $t t USING (SELECT * FROM VALUES (0L, 1L), (3L, -1L), (20L, 5L) AS s(id, x)) s ON t.id = s.id
        WHEN MATCHED AND s.x < 0 THEN DELETE WHEN MATCHED THEN UPDATE SET *
        WHEN NOT MATCHED THEN INSERT * WHEN NOT MATCHED BY SOURCE AND t.id = 7 THEN DELETE""");
    sql("DELETE FROM $t WHERE id = 99");
    assertThat(text(load().sort("id")))
        .containsExactly("{0, 1}", "{2, 20}", "{4, 0}", "{5, 0}", "{20, 5}");
    assertThat(
            failureOf(
                "MERGE INTO $t t USING (SELECT 4L AS id FROM range(2)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET x = 1"))
        .contains("MERGE_CARDINALITY_VIOLATION");
    sql("DELETE FROM $t");
    assertThat(load().count()).isZero();
    assertThat(operations()).containsExactly("CREATE", "DELETE", "UPDATE", "UPDATE", "DELETE");
  }

  /** The rival commits while the statement scans. Only its change counts if there is a conflict. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "DELETE FROM $t WHERE rival(id) = 0 | DELETE FROM $t WHERE id = 1 | | 6, 27, 0",
        "UPDATE $t SET x = 5 WHERE rival(id) = 0 | UPDATE $t SET x = 1 WHERE id = 1 | | 8, 28, 6",
        "UPDATE $t SET x = 5 WHERE rival(id) = 0 | INSERT INTO $t VALUES (10, 1) | | 9, 38, 6",
        "UPDATE $t SET x = 5 WHERE rival(id) = 0 | ALTER TABLE $t ADD COLUMN y INT | | 8, 28, 5",
        "UPDATE $t SET x = 5 WHERE rival(id) = 1 | DELETE FROM $t WHERE id = 1 | deleted or updated | 7, 27, 0",
        "DELETE FROM $t WHERE rival(id) < 4 | UPDATE $t SET x = 1 WHERE id = 1 | deleted or updated | 8, 28, 1",
        "UPDATE $t SET x = 5 WHERE rival(id) = 0 | DELETE FROM $t WHERE id < 4 | deleted, moved or replaced | 4, 22, 0",
        "DELETE FROM $t WHERE rival(id) = 0 | INSERT OVERWRITE $t SELECT id + 1, 1 FROM range(0, 8, 1, 2) | replaced | 8, 36, 8",
        "DELETE FROM $t WHERE rival(id) = 0 | optimize | moved | 8, 28, 0",
        "UPDATE $t SET x = 5 WHERE rival(id) = 0 | addColumns | changed the columns | 8, 28, 0",
        "UPDATE $t SET x = 5 WHERE rival(id) = 0 | ALTER TABLE $t RENAME COLUMN id TO key | changed the columns | 8, 28, 0",
        UPSERT
            + "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT * | INSERT INTO $t VALUES (50, 1) | added | 9, 78, 1",
        UPSERT
            + "WHEN NOT MATCHED THEN INSERT * | INSERT INTO $t VALUES (50, 1) | added | 9, 78, 1",
        UPSERT + "WHEN NOT MATCHED THEN INSERT * | DELETE FROM $t WHERE id = 7 | | 8, 71, 7",
        "INSERT INTO $t SELECT rival(id) + (SELECT count(*) FROM $t), 1 FROM range(1) | INSERT INTO $t VALUES (50, 1) | added | 9, 78, 1",
        "INSERT INTO $t REPLACE WHERE id > 5 SELECT rival(id), 1 FROM range(9, 10) | INSERT INTO $t VALUES (50, 1) | added | 9, 78, 1"
      })
  void aRivalsChangeIsNeverLost(String statement, String rival, String conflict, String totals) {
    defineRival(
        () -> {
          switch (rival) {
            case "optimize" -> table().optimize();
            case "addColumns" -> table().addColumns(load().selectExpr("_rowaddr", "id AS y"));
            default -> sql(rival);
          }
        });
    if (conflict == null) {
      sql(statement);
    } else {
      assertThatThrownBy(() -> sql(statement))
          .isInstanceOf(CommitConflictException.class)
          .hasMessageContainingAll(conflict, "Run it again");
    }
    assertThat(latestVersion()).isEqualTo(conflict == null ? 3 : 2);
    Dataset<Row> rows = load();
    assertThat(text(rows.selectExpr("count(*)", "sum(" + rows.columns()[0] + ")", "sum(x)")))
        .containsExactly("{" + totals + "}");
  }

  @Test
  void aMergeKeepsItsConflictCheckAfterTheSessionsHooksWereReplaced() {
    spark.experimental().extraStrategies_$eq(ScalaCollections.toSeq(List.of()));
    defineRival(() -> append("SELECT 50L AS id, 1L AS x"));
    assertThatThrownBy(() -> sql(UPSERT + "WHEN NOT MATCHED THEN INSERT *"))
        .isInstanceOf(CommitConflictException.class);
  }

  @Test
  void aDataFrameOfTheTableIsAppendedBesideARival() throws Exception {
    defineRival(() -> append("SELECT 50L AS id, 1L AS x"));
    spark.table(name()).selectExpr("rival(id) AS id", "x").writeTo(name()).append();
    assertThat(operations()).containsExactly("CREATE", "APPEND", "APPEND");
  }

  @Test
  void racingDeletesAndUpdatesOfOneFragmentAllLand() {
    assertThat(
            race(
                4,
                id ->
                    sql(
                        (id % 2 == 0 ? "DELETE FROM $t" : "UPDATE $t SET x = 1")
                            + " WHERE id = "
                            + id)))
        .containsOnlyNulls();
    assertThat(text(load().where("id < 5").sort("id")))
        .containsExactly("{1, 1}", "{3, 1}", "{4, 0}");
  }

  @Test
  void aFailedUpdateLeavesTheTableAsItWas() throws Exception {
    assertThat(failureOf("UPDATE $t SET x = if(id = 7, raise_error('broken'), 1)"))
        .contains("broken");
    assertThat(latestVersion()).isEqualTo(1);
  }

  @Test
  void rowsKeepTheirStableIdsAndVersions() {
    writer("SELECT 0L AS id, '' AS x").save(path() + "-model");
    String stable = folder.resolve("stable.lance").toString();
    String name = "lance.`" + stable + "`";
    new OtherClient(stable).createWithStableRowIds(path() + "-model");
    LanceTable table = LanceTable.forPath(spark, stable);
    sql("INSERT INTO " + name + " SELECT id, 'a' FROM range(0, 4, 1, 1)");
    table.createIndex("id", "BTREE");
    sql("INSERT INTO " + name + " SELECT id, 'b' FROM range(4, 8, 1, 1)");

    sql("DELETE FROM " + name + " WHERE id = 1");
    sql("UPDATE " + name + " SET x = 'u' WHERE id IN (0, 5)");
    sql(
        "MERGE INTO "
            + name
            + " t USING (SELECT id, 'm' AS x FROM range(7, 9)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
    table.updateColumns(table.toDF().where("id = 2").selectExpr("_rowaddr", "'c' AS x"));

    List<String> rows =
        List.of(
            "{0, u, 0}",
            "{2, c, 2}",
            "{3, a, 3}",
            "{4, b, 4}",
            "{5, u, 5}",
            "{6, b, 6}",
            "{7, m, 7}",
            "{8, m, 8}");
    assertThat(text(table.toDF().select("id", "x", "_rowid").sort("id"))).isEqualTo(rows);
    List<String> versions = new OtherClient(stable).rowVersions();
    assertThat(versions).contains("4 4 4", "5 4 6", "8 7 7");

    assertThat(table.optimize().first().getLong(0)).isGreaterThan(4);
    assertThat(text(table.toDF().select("id", "x", "_rowid").sort("id"))).isEqualTo(rows);
    assertThat(new OtherClient(stable).rowVersions()).isEqualTo(versions);
    assertThat(new OtherClient(stable).<Long>get(sdk -> sdk.countRows("id < 6"))).isEqualTo(5);
  }

  @Test
  void aCompactionOfStableIdsLeavesOtherClientsRightIndexes() {
    String stable = folder.resolve("stable.lance").toString();
    writer("SELECT 0L AS id, 0L AS n").save(stable + "-model");
    new OtherClient(stable).createWithStableRowIds(stable + "-model");
    for (int rows : List.of(100, 5, 5)) {
      writer("SELECT id, id AS n FROM range(0, %d, 1, 1)".formatted(rows))
          .mode("append")
          .save(stable);
    }
    LanceTable table = LanceTable.forPath(spark, stable);
    table.createIndex("n", "BTREE");
    table.updateColumns(table.toDF().where("id = 99").selectExpr("_rowaddr", "999 AS n"));
    long updated = table.version();

    table.optimize(Map.of("target_rows_per_fragment", 50));

    for (long version = updated; version <= table.version(); version++) {
      try (org.lance.Dataset at =
          org.lance.Dataset.open(stable, new ReadOptions.Builder().setVersion(version).build())) {
        assertThat(List.of(at.countRows("n = 999"), at.countRows("n = 3"))).containsExactly(1L, 3L);
      }
    }
  }

  @Test
  void aTableWithACharColumnTakesEveryChange() {
    sql("REPLACE TABLE $t (id BIGINT, c CHAR(5), v VARCHAR(3))");
    sql("INSERT INTO $t VALUES (1, 'a', 'x'), (2, 'b', 'y'), (3, 'c', 'z')");
    assertThat(failureOf("DELETE FROM $t WHERE d = 'a'")).contains("UNRESOLVED_COLUMN");
    assertThat(failureOf("UPDATE $t SET c = 'too long' WHERE id = 1")).contains("length");
    sql("DELETE FROM $t WHERE c = 'a' AND id % 2 = 1");
    sql("UPDATE $t SET c = 'bb' WHERE c = 'b'");
    sql(
        "MERGE INTO $t t USING (SELECT * FROM VALUES (3L, 'd', 'd'), (4L, 'e', 'e') r(id, c, v)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
    assertThat(text(load().sort("id")))
        .containsExactly("{2, bb   , y}", "{3, d    , d}", "{4, e    , e}");
    sql("DELETE FROM $t t WHERE EXISTS (SELECT * FROM VALUES ('e    ') s(c) WHERE s.c = t.c)");
    assertThat(ids(load())).containsExactly(2L, 3L);
    sql("DELETE FROM $t");
    assertThat(load().count()).isZero();
  }
}
