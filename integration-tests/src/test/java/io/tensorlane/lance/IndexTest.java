package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tensorlane.support.Python;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Fragment;
import org.lance.index.Index;

/** A scalar index changes the time, never the answer. */
class IndexTest extends LanceTestBase {
  private static final String USED = "scalar index: used";

  private OtherClient other() {
    return new OtherClient(path());
  }

  private DataFrameWriter<Row> rows(int from, int to, String shop) {
    return writer(
            "SELECT id, 'a' AS kind, bigint(%s) AS shop, array(string(id)) AS tags FROM range(%d, %d, 1, 1)"
                .formatted(shop, from, to))
        .option("max_rows_per_file", 100)
        .mode(SaveMode.Append);
  }

  private void store(int from, int to) {
    rows(from, to, "id % 4").save(path());
  }

  private void assertCount(String filter, long count, boolean byIndex) {
    Dataset<Row> found = load().where(filter);
    assertThat(found.collectAsList()).as(filter).hasSize((int) count);
    assertThat(plan(found).contains(USED)).as(plan(found)).isEqualTo(byIndex);
  }

  private void vacuum() {
    table().vacuum(Map.of("retain_hours", 0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"BTREE", "BITMAP"})
  void aLimitCountsTheRowsThatPassTheWholeFilter(String type) {
    store(0, 400);
    table().createIndex("kind", type);
    for (int taskBytes : List.of(1 << 27, 1500)) {
      spark.conf().set("spark.sql.files.maxPartitionBytes", taskBytes);
      Dataset<Row> found = load().where("kind = 'a' AND id > 390");
      assertThat(plan(found)).contains(USED);
      assertThat(found.takeAsList(21)).hasSize(9);
      assertThat(found.first().getLong(0)).isEqualTo(391);
      assertThat(found.isEmpty()).isFalse();
      assertThat(ids(found.orderBy("shop", "id").limit(2))).containsExactly(392L, 396L);
    }
  }

  @Test
  void ourIndexOutlastsVacuumsNewColumnsAndDeletedFragments() {
    store(0, 400);
    table().createIndex("shop", "BTREE");
    sql("ALTER TABLE $t ADD COLUMN extra INT");
    sql("DELETE FROM $t WHERE id = 1");
    vacuum();
    assertCount("shop = 1", 99, true);
    assertCount("id = 5", 1, false);

    table().createIndex("shop", "BITMAP");
    sql("DELETE FROM $t WHERE id < 100");
    assertCount("shop = 1", 75, true);
    table().optimize(Map.of("target_rows_per_fragment", 100));
    vacuum();
    assertCount("shop = 1", 75, true);
  }

  @Test
  void anotherClientsIndexIsUsedWhileItsPastIsKnownAndAfterOptimize() {
    store(0, 200);
    other().index("shop", "BITMAP");
    store(200, 400);
    other().optimizeIndexes(1);
    assertCount("shop = 1", 100, true);
    vacuum();
    store(400, 500);
    assertCount("shop = 1", 125, false);
    table().optimize(Map.of("target_rows_per_fragment", 100));
    assertCount("shop = 1", 125, true);
  }

  /** With -1, the other client leaves the index as it is. */
  @ParameterizedTest
  @CsvSource({"BTREE, true, -1", "BTREE, false, 0", "BITMAP, false, 1"})
  void anIndexWithOldValuesIsNotUsedUntilItIsBuiltAgain(String type, boolean asMerge, int merged) {
    store(0, 200);
    table().createIndex("shop", type);
    other().updateInPlace(0, rows(0, 100, "9"), asMerge);
    if (merged >= 0) {
      other().optimizeIndexes(merged);
    }
    assertCount("shop = 1", 25, false);
    assertCount("shop = 9", 100, false);
    sql("DELETE FROM $t WHERE shop = 2");
    vacuum();
    assertCount("shop < 9", 75, false);
    table().optimize(Map.of("target_rows_per_fragment", 100, "deletion_threshold", 1));
    assertCount("shop < 9", 75, true);
    assertThat(load().count()).isEqualTo(175);
  }

  @ParameterizedTest
  @ValueSource(strings = {"BTREE", "ZONEMAP", "BLOOM_FILTER"})
  void aDeferredCompactionLosesNoRows(String type) {
    store(0, 300);
    other().index("shop", type);
    other().run(table -> table.delete("id < 100"));
    other().compact(true);
    assertCount("shop = 1", 50, false);
    table().optimize();
    assertCount("shop = 1", 50, type.equals("BTREE"));
    assertThat(other().<Long>get(table -> table.countRows("shop = 1"))).isEqualTo(50);
  }

  @ParameterizedTest
  @CsvSource({
    "shop, BTREE, true",
    "shop, ZONEMAP, true",
    "shop, ZONEMAP, false",
    "shop, BLOOM_FILTER, false",
    "kind, NGRAM, false",
    "kind, INVERTED, false",
    "tags, LABEL_LIST, false"
  })
  void optimizeKeepsAnotherClientsIndexRight(String column, String type, boolean inSegments) {
    store(0, 200);
    if (inSegments) {
      other().indexInSegments(column, type);
    } else {
      other().index(column, type);
    }
    String before = settingsOf(column);
    store(200, 300);
    for (int target : List.of(100, 1000)) {
      table().optimize(Map.of("target_rows_per_fragment", target));
      other()
          .run(
              table -> {
                assertThat(table.getIndexes())
                    .singleElement()
                    .extracting(index -> index.indexType().name(), Index::fragments)
                    .containsExactly(
                        type,
                        Optional.of(table.getFragments().stream().map(Fragment::getId).toList()));
                assertThat(table.countRows("shop = 1")).isEqualTo(75);
                assertThat(table.countRows("array_has_any(tags, ['7', '250'])")).isEqualTo(2);
              });
    }
    assertThat(settingsOf(column)).isEqualTo(before);
    long version = latestVersion();
    table().optimize();
    assertThat(latestVersion()).isEqualTo(version);
  }

  private String settingsOf(String column) {
    Map<?, ?> statistics =
        (Map<?, ?>)
            ((List<?>)
                    other().get(table -> table.getIndexStatistics(column + "_idx").get("indices")))
                .get(0);
    return statistics.get("rows_per_zone") + " " + statistics.get("params");
  }

  @Test
  @EnabledIfSystemProperty(named = Python.PROPERTY, matches = ".+")
  void pythonsZoneMapLosesNoRows() throws Exception {
    rows(0, 200, "id % 4").option("max_rows_per_file", 200).save(path());
    sql("DELETE FROM $t WHERE id < 80");
    Python.run(folder, "index_peer.py", "index", path(), "shop=ZONEMAP", "kind=BITMAP");
    assertCount("shop = 1", 30, false);
    assertCount("shop = 1 AND kind = 'a'", 30, false);
    assertCount("kind = 'a'", 120, true);
    sql("UPDATE $t SET kind = 'b' WHERE shop = 1");
    sql("DELETE FROM $t WHERE shop = 2");
    table().optimize();
    assertThat(
            Python.run(
                folder, "index_peer.py", "count", path(), "shop = 2", "shop = 3", "kind = 'b'"))
        .isEqualTo("[0, 30, 30]");
  }

  @Test
  @EnabledIfSystemProperty(named = Python.PROPERTY, matches = ".+")
  void pythonsUpdateOfAnIndexBringsNoOldValueBack() throws Exception {
    store(0, 200);
    Python.run(folder, "index_peer.py", "index_then_update_in_place", path());
    assertCount("shop = 1", 47, false);
    assertCount("shop = 9", 10, false);
  }

  @Test
  void aBitmapOfBinaryValuesWithTheSameStartIsNotUsed() {
    append("SELECT id, binary(concat('0123456789', id)) AS key FROM range(3)");
    assertThatThrownBy(() -> table().createIndex("key", "BITMAP")).hasMessageContaining("BTREE");
    other().index("key", "BITMAP");
    assertCount("key >= binary('0')", 3, false);
    table().createIndex("key", "BTREE");
    assertCount("key >= binary('0')", 3, true);
  }
}
