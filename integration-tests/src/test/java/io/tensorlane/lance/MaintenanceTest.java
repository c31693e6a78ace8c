package io.tensorlane.lance;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tensorlane.api.LanceTable;
import io.tensorlane.lance.maintenance.Retention;
import io.tensorlane.lance.maintenance.Vacuum;
import io.tensorlane.lance.storage.LocalLocation;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Ref;

@Tag("smoke")
class MaintenanceTest extends LanceTestBase {
  private static final Map<String, Integer> NOW = Map.of("retain_hours", 0);

  private static final Column[] REMOVED = {
    col("versions_removed"), col("data_files_removed"), col("dry_run")
  };

  @BeforeEach
  void create() {
    writer("SELECT id, array(float(id), 1F) AS v FROM range(0, 600, 1, 6)")
        .option("vectorColumns", "v:2")
        .save(path());
  }

  @Test
  void optimizeKeepsRowsAndIndexesAndThenHasNothingToDo() {
    table().createIndex("v", "IVF_FLAT");
    table().createIndex("id", "BTREE");
    sql("DELETE FROM $t WHERE id = 301");
    append("SELECT 600L AS id, array(301F, 1F) AS v");
    assertThat(text(table().optimize(Map.of("target_rows_per_fragment", 300))))
        .containsExactly("{7, 2, 600, 8, 8, 2}");
    assertThat(text(table().optimize(Map.of("target_rows_per_fragment", 300))))
        .containsExactly("{0, 0, 0, 8, 0, 0}");
    assertThat(ids(load().where("id BETWEEN 300 AND 302 OR id = 600")))
        .containsExactly(300L, 302L, 600L);
    assertThat(ids(table().vectorSearch("v").numResults(3).nearestTo(new float[] {301, 1})))
        .containsExactly(300L, 302L, 600L);
    try (org.lance.Dataset sdk = sdk()) {
      assertThat(sdk.getIndexes())
          .hasSize(2)
          .allMatch(index -> index.fragments().orElseThrow().containsAll(List.of(7, 8)));
    }

    sql("DELETE FROM $t WHERE id = 0");
    assertThat(table().optimize(Map.of("target_rows_per_fragment", 300)).first().getLong(0))
        .isZero();
    assertThat(
            table()
                .optimize(Map.of("target_rows_per_fragment", 300, "deletion_threshold", 0))
                .first()
                .getLong(2))
        .isEqualTo(299);
    assertThatThrownBy(() -> table().optimize(Map.of("rows", 1)))
        .hasMessageContaining("no option 'rows'");
  }

  @Test
  void optimizeKeepsListsThatLancesOwnEncodingWouldOverflow() {
    String list = "if(id % 40000 = 0, array(id), null)";
    writer("SELECT id, " + list + " AS list FROM range(0, 100000, 1, 20)")
        .mode(SaveMode.Overwrite)
        .save(path());
    assertThat(table().optimize().first().getLong(0)).isEqualTo(20);
    assertThat(load().where("list <=> " + list).count()).isEqualTo(100_000);
  }

  @Test
  void vacuumKeepsYoungAndTaggedVersionsAndARunningWrite() throws IOException {
    table().createTag("first");
    append("SELECT 600L AS id");
    table().optimize();
    sql("INSERT OVERWRITE $t SELECT 1, null");
    assertThat(text(table().vacuum())).containsExactly("{0, 0, 0, false, 0, 0, 0}");
    List<Path> files = dataFiles();
    assertThat(text(table().vacuum(Map.of("retain_hours", 0, "dry_run", true)).select(REMOVED)))
        .containsExactly("{2, 2, true}");
    assertThat(dataFiles()).isEqualTo(files);

    List<String> removed = new ArrayList<>();
    defineRival(() -> removed.addAll(text(table().vacuum(NOW).select(REMOVED))));
    writer("SELECT if(id = 9, rival(id), id) AS id FROM range(2, 10, 1, 1)")
        .option("max_rows_per_file", 2)
        .mode(SaveMode.Append)
        .save(path());
    assertThat(removed).containsExactly("{2, 2, false}");
    assertThat(ids(load())).hasSize(9);
    assertThat(ids(sql("SELECT * FROM $t VERSION AS OF 'first'"))).isEqualTo(range(600));
    assertThat(operations()).containsExactly("CREATE", "OVERWRITE", "APPEND");

    table().deleteTag("first");
    table().vacuum(NOW);
    assertThat(dataFiles()).hasSize(5);
  }

  @Test
  void historyNamesEachOperationAndRestoreIsOneMore() {
    append("SELECT 600L AS id");
    table().createIndex("id", "BTREE");
    table().createTag("v1.0", 1);
    try (org.lance.Dataset sdk = sdk()) {
      sdk.compact();
      // Reading a clone's transaction would abort the process.
      sdk.shallowClone(folder + "/clone", Ref.ofMain(1)).close();
    }
    sql("ALTER TABLE $t DROP COLUMN v");
    table().restore("v1.0");
    assertThat(operations())
        .containsExactly("CREATE", "APPEND", "INDEX", "METADATA", "OPTIMIZE", "ALTER", "RESTORE");
    assertThat(text(table().history(2).drop("timestamp")))
        .containsExactly("{7, RESTORE, 600, 6, [], {}}", "{6, ALTER, 601, 1, [], {}}");
    assertThat(text(table().history().where("version = 1").select("tags")))
        .containsExactly("{[v1.0]}");
    assertThat(load().columns()).containsExactly("id", "v");
    assertThat(LanceTable.forPath(spark, folder + "/clone").history().count()).isEqualTo(1);

    assertThatThrownBy(() -> table().restore(99)).hasMessageContaining("no version 99");
    assertThatThrownBy(() -> table().createTag("v1.0")).hasMessageContaining("already");
    assertThatThrownBy(() -> table().createTag("")).hasMessageContaining("cannot be null or blank");
    for (String name : List.of("12", "../x", "a b", "x.lock")) {
      assertThatThrownBy(() -> table().createTag(name)).hasMessageContaining("cannot be named");
    }
  }

  @Test
  void callRunsTheProcedures() {
    spark.conf().set("spark.sql.catalog.lance.root", folder.toString());
    String byPath = "(table => '" + path() + "'";
    assertThat(text(sql("CALL lance.system.create_tag" + byPath + ", tag => 'a')")))
        .containsExactly("{a, 1}");
    assertThat(text(sql("CALL lance.system.optimize(table => 'table', deletion_threshold => 0.5)")))
        .containsExactly("{6, 1, 600, 2, 6, 1}");
    assertThat(
            text(
                sql(
                    "CALL lance.system.create_index(table => 'lance.table', column => 'v', index_type => 'ivf_flat', num_partitions => 2)")))
        .containsExactly("{v, IVF_FLAT, 3, v_idx, 1}");
    assertThat(text(sql("CALL lance.system.restore" + byPath + ", version => 2)")))
        .containsExactly("{2, 4}");
    assertThat(
            text(sql("CALL lance.system.history('table', limit => 1)").select("version", "tags")))
        .containsExactly("{4, []}");
    assertThat(text(sql("CALL lance.system.delete_tag('table', 'a')"))).containsExactly("{a, 1}");
    assertThat(
            sql("CALL lance.system.vacuum('table', retain_hours => 0, dry_run => true)")
                .first()
                .getLong(0))
        .isEqualTo(3);
    assertThat(latestVersion()).isEqualTo(4);
    assertThat(failureOf("CALL lance.system.polish('table')")).contains("no procedure", "optimize");
    assertThat(failureOf("CALL lance.system.vacuum(null)")).contains("cannot be null");
  }

  @Test
  void vacuumKeepsTheVersionThatWasCurrentAtItsCutoff() {
    append("SELECT 600L AS id");
    Instant cutoff = Instant.now();
    sql("INSERT OVERWRITE $t SELECT 1, null");
    Vacuum vacuum =
        new Vacuum(
            new TableHandle(new LocalLocation(path())),
            new Retention(Optional.of(cutoff), Optional.empty(), Optional.empty(), true, false));
    assertThat(vacuum.run(true).versions()).isEqualTo(1);
    assertThat(vacuum.run(false).versions()).isEqualTo(1);
    assertThat(ids(sql("SELECT * FROM $t VERSION AS OF 2"))).isEqualTo(range(601));
  }

  @ParameterizedTest
  @ValueSource(strings = {"my v", "image/emb", "a-b", "select"})
  void anIndexOnAnOddNameCanBeUpdated(String column) {
    sql("ALTER TABLE $t RENAME COLUMN v TO `" + column + "`");
    table().createIndex(column, "IVF_PQ");
    sql("INSERT INTO $t VALUES (600, array(900F, 1F))");
    table().optimize();
    assertThat(
            ids(
                table()
                    .vectorSearch(column)
                    .numResults(1)
                    .refineFactor(600)
                    .nearestTo(new float[] {899, 1})))
        .containsExactly(600L);
    sql("ALTER TABLE $t RENAME COLUMN `" + column + "` TO Emb");
    table().createIndex("Emb", "IVF_FLAT");
    assertThat(ids(table().vectorSearch("Emb").numResults(1).nearestTo(new float[] {899, 1})))
        .containsExactly(600L);
  }
}
