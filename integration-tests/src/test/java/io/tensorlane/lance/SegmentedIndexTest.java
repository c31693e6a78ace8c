package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tensorlane.support.Python;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Indexes by name, whose segments tasks build. */
@Tag("smoke")
class SegmentedIndexTest extends LanceTestBase {
  private void store(int from, int to) {
    writer(
            """
            SELECT id, id div 100 AS day, concat('item w', id) AS text, array(string(id)) AS tags, array(float(id * 101 %% 503), float(id * id %% 499)) AS v
            FROM range(%d, %d, 1, 1)"""
                .formatted(from, to))
        .option("vectorColumns", "v:2")
        .option("max_rows_per_file", 100)
        .mode("append")
        .save(path());
  }

  private static float[] vectorOf(int id) {
    return new float[] {id * 101 % 503, id * id % 499};
  }

  private String listing() {
    return text(table().indexes().drop("size_bytes")).toString();
  }

  @ParameterizedTest
  @CsvSource({
    "id, BTREE, 1, 1",
    "day, BITMAP, 1, 1",
    "day, ZONEMAP, 3, 1",
    "text, INVERTED, 1, 1",
    "v, IVF_FLAT, 3, 1",
    "v, IVF_PQ, 3, 1",
    "v, IVF_HNSW_SQ, 1, 1",
    "text, NGRAM, 1, 5",
    "tags, LABEL_LIST, 1, 5",
    "id, BLOOM_FILTER, 1, 5"
  })
  void isBuiltInOneCommitListedRefreshedAndDropped(
      String column, String type, int segments, int refreshed) {
    store(0, 400);
    table().createIndex(column, type, Map.of("name", "my 'index'", "num_segments", 3));
    assertThat(latestVersion()).isEqualTo(2);
    store(400, 500);
    assertThat(listing())
        .isEqualTo(
            "[{my 'index', [%s], %s, 4, 400, 1, 100, 80.0, %d}]".formatted(column, type, segments));
    assertThat(table().indexes().first().<Long>getAs("size_bytes")).isPositive();

    assertThat(table().refreshIndex("my 'index'").first().getLong(0)).isEqualTo(refreshed);
    assertThat(table().refreshIndex("my 'index'").first().getLong(0)).isZero();
    table().vacuum(Map.of("retain_hours", 0));
    assertThat(listing()).contains("5, 500, 0, 0, 100.0");
    assertThat(latestVersion()).isEqualTo(4);
    for (int id : List.of(7, 399, 450)) {
      assertThat(ids(load().where("id = %d AND day = %d".formatted(id, id / 100))))
          .containsExactly((long) id);
      assertThat(ids(table().vectorSearch("v").numResults(1).nearestTo(vectorOf(id))))
          .containsExactly((long) id);
    }

    table().dropIndex("my 'index'");
    assertThat(listing()).isEqualTo("[]");
    assertThatThrownBy(() -> table().dropIndex("my 'index'"))
        .hasMessageContaining("has no index 'my 'index''");
  }

  @Test
  void aSearchHasATaskForEachGroupOfSegments() {
    store(0, 400);
    sql("ALTER TABLE $t RENAME COLUMN v TO Emb");
    table().createIndex("emb", "IVF_PQ", Map.of("num_segments", 4, "distance_type", "l2"));
    sql("INSERT INTO $t SELECT id + 1000, day, text, tags, emb FROM $t WHERE id = 200");
    sql("INSERT INTO $t SELECT id + 2000, day, text, tags, emb FROM $t WHERE id = 200");
    sql("DELETE FROM $t WHERE id = 2200");

    Dataset<Row> found =
        table().vectorSearch("emb").numResults(2).withRowId().nearestTo(vectorOf(200));

    assertThat(runScan(found).execute().getNumPartitions()).isEqualTo(3);
    assertThat(plan(found)).contains("segments 4");
    assertThat(text(found.selectExpr("id", "shiftright(_rowid, 32)")))
        .containsExactlyInAnyOrder("{200, 2}", "{1200, 4}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"float16", "float64"})
  void vectorsOfOtherFloatsAreIndexedInOneTask(String type) {
    String rows = "SELECT id, array(float(id), 1F) AS v FROM range(%d, %d)";
    writer(rows.formatted(0, 300)).option("vectorColumns", "v:2:" + type).save(path());
    table().createIndex("v", "IVF_PQ");
    append(rows.formatted(300, 310));
    table().refreshIndex("v_idx");

    assertThat(listing()).contains("310, 0, 0, 100.0, 1");
    assertThat(ids(table().vectorSearch("v").numResults(1).nearestTo(new float[] {305, 1})))
        .containsExactly(305L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"float", "double"})
  void aZoneMapKeepsNaNOfEitherSign(String type) {
    writer(
            """
            SELECT id, CASE id WHEN 1 THEN nan WHEN 3 THEN -nan ELSE %s(id) END AS x
            FROM (SELECT id, %s(concat('NaN', repeat(' ', id))) AS nan FROM range(0, 6, 1, 1))"""
                .formatted(type, type))
        .option("max_rows_per_file", 2)
        .save(path());
    table().createIndex("x", "ZONEMAP");
    for (String condition : List.of("x > 9", "x >= %s('NaN')", "x = %s('NaN')")) {
      assertThat(ids(load().where(condition.formatted(type)))).containsExactly(1L, 3L);
    }
    assertThat(ids(load().where("x < 3"))).containsExactly(0L, 2L);
  }

  @Test
  void fragmentsWithoutAValueAreNoObstacle() {
    writer(
            "SELECT id, string(null) AS text, if(id < 600, null, array(float(id), 1F)) AS v FROM range(0, 900, 1, 3)")
        .option("vectorColumns", "v:2")
        .save(path());
    table().createIndex("v", "IVF_PQ", Map.of("num_segments", 3, "num_partitions", 1));
    table().createIndex("text", "fts");
    append("SELECT 900L AS id, 'word' AS text");
    table().optimize(Map.of("target_rows_per_fragment", 1));
    append("SELECT 901L AS id");
    table().optimize(Map.of("target_rows_per_fragment", 1));

    assertThat(ids(table().vectorSearch("v").numResults(2).nearestTo(new float[] {0, 0})))
        .containsExactly(600L, 601L);
    assertThat(ids(table().search("word"))).containsExactly(900L);
  }

  @Test
  void aColumnHasOneIndexForSearchesAndANameOneColumn() {
    store(0, 100);
    table().createIndex("v", "IVF_FLAT", Map.of("name", "a"));
    assertThatThrownBy(() -> table().createIndex("v", "IVF_FLAT", Map.of("name", "b")))
        .hasMessageContaining("the index 'a'");
    table().createIndex("id", "bloomfilter", Map.of("name", "b"));
    assertThatThrownBy(() -> table().createIndex("day", "btree", Map.of("name", "b")))
        .hasMessageContaining("another column");
    table().createIndex("id", "zonemap", Map.of("name", "c"));
    table().createIndex("id", "btree", Map.of("name", "b"));

    assertThat(text(table().indexes().select("name", "index_type")))
        .containsExactly("{a, IVF_FLAT}", "{b, BTREE}", "{c, ZONEMAP}");
  }

  @Test
  void aZoneMapSparesTheOtherFragmentsTheirTasksAndFiles() throws IOException {
    spark.conf().set("spark.sql.files.maxPartitionBytes", 1000);
    spark.conf().set("spark.sql.files.openCostInBytes", 1000);
    writer(
            "SELECT id, if(id = 0, null, date_add(date '2026-01-01', int(id div 4))) AS day FROM range(0, 80, 1, 1)")
        .option("max_rows_per_file", 2)
        .save(path());
    table().createIndex("day", "ZONEMAP", Map.of("num_segments", 2));
    append("SELECT 80L AS id, date '2026-01-03' AS day");
    assertThat(tasks(load().where("day IS NULL"))).isEqualTo(2);
    assertThat(
            tasks(
                load()
                    .where("day < '2026-01-02' OR day IN (date '2026-01-20', date '2027-01-01')")))
        .isEqualTo(5);

    try (org.lance.Dataset table = sdk()) {
      for (org.lance.Fragment fragment : table.getFragments()) {
        if (!Set.of(4, 5, 40).contains(fragment.getId())) {
          Files.delete(Path.of(path(), "data", fragment.metadata().getFiles().get(0).getPath()));
        }
      }
    }
    Dataset<Row> days = sql("SELECT date '2026-01-03' AS day").localCheckpoint();
    for (Dataset<Row> day : List.of(load().where("day = '2026-01-03'"), load().join(days, "day"))) {
      assertThat(ids(day)).containsExactly(8L, 9L, 10L, 11L, 80L);
    }
    assertThat(tasks(load().where("day = '2026-01-03'"))).isEqualTo(3);
  }

  @Test
  @EnabledIfSystemProperty(named = Python.PROPERTY, matches = ".+")
  void pythonUsesThem() throws Exception {
    store(0, 400);
    Map.of("id", "BTREE", "day", "BITMAP", "text", "INVERTED", "v", "IVF_PQ")
        .forEach((column, type) -> table().createIndex(column, type, Map.of("num_segments", 2)));
    store(400, 500);
    table().optimize(Map.of("target_rows_per_fragment", 100));

    assertThat(
            Python.run(
                    folder,
                    "lance_peer.py",
                    "find",
                    path(),
                    "id IN (5, 450, 451) AND day <> 1",
                    "w7 w460",
                    vectorOf(470)[0] + "," + vectorOf(470)[1])
                .lines())
        .containsExactly("[5, 450, 451]", "[7, 460]", "[470]");
  }
}
