package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tensorlane.api.LanceTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("smoke")
class BranchTest extends LanceTestBase {
  private Dataset<Row> branch(String name) {
    return reader().option("branch", name).load(path());
  }

  @Test
  void aBranchTakesEveryChangeAndLeavesMainAlone() throws Exception {
    append("SELECT id, string(id) AS text FROM range(0, 20, 1, 2)");
    sql("DELETE FROM $t WHERE id = 0");
    assertThat(text(sql("ALTER TABLE $t CREATE BRANCH dev"))).containsExactly("{dev}");
    sql("ALTER TABLE $t CREATE BRANCH IF NOT EXISTS dev AS OF VERSION 1");

    sql("INSERT INTO $t.branch_dev VALUES (20, 'a')");
    writer("SELECT 21L AS id").option("branch", "dev").mode("append").save(path());
    sql("SELECT 22L AS id, 'c' AS text")
        .writeTo(name())
        .option("branch", "dev")
        .overwrite(functions.expr("id >= 22"));
    sql("DELETE FROM $t.branch_dev WHERE id < 3");
    sql("UPDATE $t.branch_dev SET text = 'new' WHERE id = 3");
    sql(
        "MERGE INTO $t.branch_dev t USING (SELECT 4L AS id) s ON t.id = s.id WHEN MATCHED THEN DELETE");
    sql("ALTER TABLE $t.branch_dev CREATE INDEX i USING btree (id)");
    sql("ALTER TABLE $t.branch_dev CREATE TAG `before-x`");
    sql("OPTIMIZE $t.branch_dev");

    List<Long> expected = range(23).stream().filter(id -> id == 3 || id > 4).toList();
    assertThat(ids(branch("dev"))).isEqualTo(expected);
    assertThat(ids(spark.read().option("branch", "dev").table(name()))).isEqualTo(expected);
    assertThat(ids(reader().load(path() + "/tree/dev"))).isEqualTo(expected);
    assertThat(ids(sql("SELECT * FROM $t VERSION AS OF 'before-x'"))).isEqualTo(expected);
    assertThat(ids(sql("SELECT * FROM $t.branch_dev VERSION AS OF 3")))
        .isEqualTo(range(21).subList(1, 21));
    assertThat(
            new OtherClient(path())
                .<Long>get(
                    table -> {
                      try (org.lance.Dataset dev = table.checkout(org.lance.Ref.ofBranch("dev"))) {
                        return dev.countRows("id > 2");
                      }
                    }))
        .isEqualTo(expected.size());
    assertThat(ids(load())).isEqualTo(range(20).subList(1, 20));
    assertThat(latestVersion()).isEqualTo(2);

    sql("ALTER TABLE $t.branch_dev ADD COLUMN more INT");
    assertThat(branch("dev").columns()).hasSize(3);
    sql("RESTORE $t.branch_dev TO VERSION AS OF 2");
    assertSameRows(branch("dev"), load());
  }

  @Test
  void aBranchOfABranchReadsTheBlobsAndIndexesOfBoth() {
    String rows =
        "SELECT id, binary(repeat('x', int(id))) AS video, concat('w', id) AS text, array(float(id), 0F) AS v FROM range(%d, %d, 1, 1)";
    writer(rows.formatted(0, 300))
        .option("blobColumns", "video")
        .option("vectorColumns", "v:2")
        .save(path());
    Map.of("id", "BTREE", "text", "INVERTED", "v", "IVF_FLAT").forEach(table()::createIndex);
    sql("ALTER TABLE $t CREATE BRANCH a");
    sql("INSERT INTO $t.branch_a " + rows.formatted(300, 310));
    sql("DELETE FROM $t.branch_a WHERE id = 7");
    sql("ALTER TABLE $t CREATE BRANCH b AS OF BRANCH a");
    sql("INSERT INTO $t.branch_b " + rows.formatted(310, 320));

    LanceTable child = table().branch("b");
    for (boolean refreshed : List.of(false, true)) {
      assertSameRows(branch("b"), spark.sql(rows.formatted(0, 320)).where("id <> 7"));
      assertThat(ids(branch("b").where("id IN (5, 7, 305, 315)"))).containsExactly(5L, 305L, 315L);
      assertThat(ids(child.search("w5 w7 w305 w315"))).containsExactly(5L, 305L, 315L);
      assertThat(ids(child.vectorSearch("v").numResults(2).nearestTo(new float[] {7, 0})))
          .containsExactly(6L, 8L);
      assertThat(
              child
                  .indexes()
                  .where("size_bytes > 0 AND num_unindexed_rows = " + (refreshed ? 0 : 20))
                  .count())
          .isEqualTo(3);
      List.of("id_idx", "text_idx", "v_idx").forEach(child::refreshIndex);
    }
  }

  @Test
  void vacuumSparesWhatAnyBranchNeeds() throws IOException {
    append("SELECT id FROM range(0, 5, 1, 1)");
    sql("ALTER TABLE $t CREATE BRANCH a");
    sql("INSERT INTO $t.branch_a VALUES (5)");
    sql("ALTER TABLE $t CREATE BRANCH b AS OF BRANCH a VERSION 2");
    for (String name : List.of("$t", "$t", "$t.branch_a", "$t.branch_a")) {
      sql("INSERT OVERWRITE " + name + " VALUES (9)");
    }
    for (String name : List.of("$t", "$t.branch_a", "$t.branch_b")) {
      Row counted = sql("VACUUM " + name + " RETAIN 0 HOURS DRY RUN").first();
      assertThat(
              sql("VACUUM " + name + " WITH (retain_hours = 0, delete_unverified = true)").first())
          .isEqualTo(counted);
      assertThat(counted.<Long>getAs("data_files_removed")).isEqualTo(name.endsWith("b") ? 0 : 1);
    }
    assertThat(ids(branch("b"))).isEqualTo(range(6));

    assertThat(failureOf("ALTER TABLE $t DROP BRANCH a")).contains("the branch 'b'");
    sql("ALTER TABLE $t DROP BRANCH b");
    sql("ALTER TABLE $t DROP BRANCH a");
    sql("VACUUM $t RETAIN 0 HOURS");
    assertThat(dataFiles()).hasSize(1);
    assertThat(Path.of(path(), "tree/a")).doesNotExist();
  }

  @Test
  void listsBranchesAndTags() {
    append("SELECT 1L AS id");
    sql("ALTER TABLE $t CREATE BRANCH `team/x`");
    sql("INSERT INTO $t.`branch_team/x` VALUES (2)");
    assertThat(text(sql("ALTER TABLE $t CREATE TAG two AS OF BRANCH `team/x`")))
        .containsExactly("{two}");
    sql("ALTER TABLE $t CREATE TAG IF NOT EXISTS two");
    sql("ALTER TABLE $t CREATE TAG one");
    sql("ALTER TABLE $t CREATE BRANCH y AS OF TAG two");

    assertThat(sql("SHOW BRANCHES FROM $t").columns())
        .containsExactly("name", "parent_branch", "parent_version", "created_at", "manifest_size");
    assertThat(text(sql("SHOW BRANCH IN $t").drop("created_at", "manifest_size")))
        .containsExactly("{team/x, null, 1}", "{y, team/x, 2}");
    assertThat(text(sql("SHOW TAGS FROM $t").drop("created_at", "updated_at", "manifest_size")))
        .containsExactly("{one, null, 1}", "{two, team/x, 2}");
    assertThat(ids(branch("y"))).containsExactly(1L, 2L);
    assertThat(failureOf("RESTORE $t TO VERSION AS OF 'two'")).contains("on the branch 'team/x'");
    assertThat(failureOf("SELECT * FROM $t.branch_y VERSION AS OF 'one'"))
        .contains("on the branch 'main'");
    sql("ALTER TABLE $t DROP BRANCH y");
    assertThat(failureOf("ALTER TABLE $t DROP BRANCH `team/x`")).contains("the tag 'two'");
    assertThat(text(sql("ALTER TABLE $t DROP TAG two"))).containsExactly("{two}");
    sql("ALTER TABLE $t DROP TAG IF EXISTS two");
  }

  @Test
  void anUnknownOrUnfitNameIsAnErrorAndChangesNothing() throws IOException {
    append("SELECT 1L AS id");
    sql("ALTER TABLE $t CREATE BRANCH dev");
    for (String statement :
        List.of(
            "SELECT * FROM $t.branch_nope",
            "INSERT INTO $t.branch_nope VALUES (1)",
            "OPTIMIZE $t.branch_nope",
            "CREATE OR REPLACE TABLE $t.branch_nope (id INT)",
            "ALTER TABLE $t DROP BRANCH nope",
            "ALTER TABLE $t CREATE BRANCH x AS OF BRANCH nope")) {
      assertThat(failureOf(statement)).contains("no branch 'nope'", "[main, dev]");
    }
    for (String mode : List.of("append", "overwrite", "error")) {
      assertThatThrownBy(
              () -> writer("SELECT 2L AS id").option("branch", "../..").mode(mode).save(path()))
          .hasMessageContaining("no branch '../..'");
    }
    for (String name : List.of("main", "`../x`", "`a b`", "`.`", "dev", "`dev/data`")) {
      assertThat(failureOf("ALTER TABLE $t CREATE BRANCH " + name)).contains(name.replace("`", ""));
    }
    List.of("`..`", "`../data`", "`dev/_versions`")
        .forEach(name -> sql("ALTER TABLE $t DROP BRANCH IF EXISTS " + name));
    assertThat(failureOf("ALTER TABLE $t DROP BRANCH IF EXISTS main"))
        .contains("cannot be dropped");
    assertThat(Path.of(path(), "tree").toFile().list()).containsExactly("dev");
    assertThat(ids(branch("dev"))).containsExactly(1L);
    assertThat(latestVersion()).isEqualTo(1);
  }
}
