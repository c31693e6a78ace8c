package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What happens to a vector index changes neither a search's rows nor its distance. */
class SearchIndexTest extends LanceTestBase {
  private static final Embeddings DATA = Embeddings.random(500, 1);
  private static final float[] QUERY = Embeddings.random(1, 2).vectors().get(0);

  private OtherClient other() {
    return new OtherClient(path());
  }

  private DataFrameWriter<Row> rows(int from, int to) {
    return writer(DATA.rows(spark, from, to).coalesce(1))
        .option("vectorColumns", "v:16")
        .option("max_rows_per_file", 100)
        .mode(SaveMode.Append);
  }

  private void storeWithCosineIndex() {
    rows(0, 300).save(path());
    table().createIndex("v", "IVF_FLAT", Map.of("distance_type", "cosine"));
  }

  private void assertSearch(String column, String metric, String route, IntPredicate live) {
    Dataset<Row> found = table().vectorSearch(column).numResults(40).nearestTo(QUERY);
    assertThat(found.collectAsList().stream().map(row -> row.getLong(0)))
        .containsExactlyElementsOf(DATA.nearest(QUERY, metric, 40, live));
    assertThat(plan(found)).contains("by %s of %s, %s".formatted(metric, column, route));
  }

  @Test
  void theDistanceOutlivesAnUpdateOfAllRowsAndWhatFollows() {
    storeWithCosineIndex();
    sql("UPDATE $t SET tag = 'x' WHERE id = 0");
    assertThat(operations()).containsExactly("CREATE", "INDEX", "UPDATE");
    sql("UPDATE $t SET tag = 'y'");
    assertSearch("v", "cosine", "exact", id -> id < 300);
    table().optimize(Map.of("target_rows_per_fragment", 1000));
    sql("ALTER TABLE $t RENAME COLUMN v TO w");
    sql("INSERT OVERWRITE $t SELECT * FROM $t WHERE id < 200");
    assertSearch("w", "cosine", "exact", id -> id < 200);

    table().createIndex("w", "IVF_FLAT");
    assertSearch("w", "l2", "indexed", id -> id < 200);
    sql("UPDATE $t SET tag = 'z'");
    assertSearch("w", "l2", "exact", id -> id < 200);
  }

  @ParameterizedTest
  @ValueSource(strings = {"DELETE", "INSERT OVERWRITE", "save", "restore"})
  void theDistanceOutlivesItsIndex(String change) {
    storeWithCosineIndex();
    switch (change) {
      case "DELETE" -> {
        sql("DELETE FROM $t");
        rows(0, 300).save(path());
      }
      case "INSERT OVERWRITE" -> sql("INSERT OVERWRITE $t SELECT * FROM $t");
      case "save" -> rows(0, 300).mode(SaveMode.Overwrite).save(path());
      default -> table().restore(1);
    }
    table().vacuum(Map.of("retain_hours", 0));
    assertSearch("v", "cosine", "exact", id -> id < 300);
  }

  @Test
  void optimizeKeepsUpAnIndexWhoseColumnGotACapitalLetter() {
    storeWithCosineIndex();
    sql("ALTER TABLE $t RENAME COLUMN v TO Vec");
    table().optimize(Map.of("target_rows_per_fragment", 1000));
    assertSearch("Vec", "cosine", "indexed", id -> id < 300);
    sql("ALTER TABLE $t ADD COLUMN extra INT");
    assertSearch("Vec", "cosine", "indexed", id -> id < 300);
  }

  @Test
  void optimizeKeepsSegmentsWithTheirOwnCentroidsApart() {
    rows(0, 300).save(path());
    other().indexInSegments("v", "IVF_FLAT");
    rows(300, 400).save(path());
    for (int target : List.of(100, 1000)) {
      table().optimize(Map.of("target_rows_per_fragment", target));
      assertSearch("v", "l2", "indexed", id -> id < 400);
      assertThat(
              other()
                  .<Object>get(
                      table -> table.getIndexStatistics("v_idx").get("num_unindexed_rows")))
          .isEqualTo(0);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void vectorsThatWereUpdatedInPlaceAreFoundOnce(int segmentsToMerge) {
    storeWithCosineIndex();
    other().updateInPlace(0, rows(400, 500), false);
    other().optimizeIndexes(segmentsToMerge);
    IntPredicate live = id -> id / 100 != 0 && id / 100 != 3;
    assertSearch("v", "cosine", "exact", live);
    table().optimize(Map.of("target_rows_per_fragment", 100));
    assertSearch("v", "cosine", "indexed", live);
  }

  @Test
  void aDeferredCompactionDoesNotFailTheSearch() {
    storeWithCosineIndex();
    other().run(table -> table.delete("id < 100"));
    other().compact(true);
    assertSearch("v", "cosine", "exact", id -> id >= 100 && id < 300);
    table().optimize();
    assertSearch("v", "cosine", "indexed", id -> id >= 100 && id < 300);
  }

  @Test
  void aFilterIgnoresAnIndexWithOldValues() {
    rows(0, 300).save(path());
    table().createIndex("id", "BTREE");
    other().updateInPlace(0, rows(400, 500), true);
    table().createIndex("v", "IVF_FLAT");
    assertThat(ids(table().vectorSearch("v").filter("id IN (5, 150, 450)").nearestTo(QUERY)))
        .containsExactly(150L, 450L);
  }
}
