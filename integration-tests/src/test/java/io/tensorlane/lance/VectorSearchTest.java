package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.tensorlane.api.LanceTable;
import io.tensorlane.api.VectorSearch;
import io.tensorlane.connector.interop.ScalaCollections;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every route of a search, against brute force. */
@Tag("smoke")
class VectorSearchTest extends LanceTestBase {
  private static final int ROWS = 1500;
  private static final int INDEXED = 1200;
  private static final Embeddings DATA = Embeddings.random(ROWS, 1);
  private static final Embeddings QUERIES = Embeddings.random(20, 2);
  private static final float[] QUERY = QUERIES.vectors().get(0);

  /** Some rows are deleted after the index is built, and others added. */
  private VectorSearch create(String index, String metric) {
    writer(DATA.rows(spark, 0, INDEXED))
        .option("vectorColumns", "v:16")
        .option("max_rows_per_file", 400)
        .save(path());
    if (!index.equals("none")) {
      table().createIndex("v", index, Map.of("distance_type", metric, "num_partitions", 4));
      table().createIndex("tag", "BITMAP");
      table().createIndex("id", "btree");
    }
    try (org.lance.Dataset table = sdk()) {
      table.delete("id % 10 = 9");
    }
    writer(DATA.rows(spark, INDEXED, ROWS)).mode(SaveMode.Append).save(path());
    return table().vectorSearch("v");
  }

  private static boolean isLive(int id) {
    return id >= INDEXED || id % 10 != 9;
  }

  private static void assertNearest(
      List<Row> found, float[] query, String metric, int count, IntPredicate kept) {
    assertThat(found.stream().map(row -> row.<Long>getAs("id")))
        .containsExactlyElementsOf(
            DATA.nearest(query, metric, count, kept.and(VectorSearchTest::isLive)));
    found.forEach(
        row ->
            assertThat((double) row.<Float>getAs("_distance"))
                .isCloseTo(
                    DATA.distance(row.<Long>getAs("id").intValue(), query, metric), within(1e-3)));
  }

  @ParameterizedTest
  @CsvSource({
    "none,l2",
    "none,cosine",
    "none,dot",
    "IVF_FLAT,l2",
    "IVF_FLAT,cosine",
    "IVF_FLAT,dot",
    "IVF_PQ,l2",
    "IVF_PQ,cosine"
  })
  void findsWhatBruteForceFinds(String index, String metric) {
    VectorSearch search = create(index, metric).refineFactor(200).numResults(12);
    search = index.equals("none") ? search.distanceType(metric) : search;
    assertThat(plan(search.nearestTo(QUERY)))
        .contains("by " + metric, index.equals("none") ? "exact" : "indexed");

    Map<String, IntPredicate> filters =
        Map.of(
            "",
            id -> true,
            "tag = \"t'3\" AND id >= 100",
            id -> id % 7 == 3 && id >= 100,
            "id IN (5, 9, 700, 1400)",
            id -> Set.of(5, 9, 700, 1400).contains(id),
            "id < 0",
            id -> false,
            "1 = 0",
            id -> false,
            "id % 50 = 1",
            id -> id % 50 == 1);
    for (Map.Entry<String, IntPredicate> filter : filters.entrySet()) {
      assertNearest(
          search.filter(filter.getKey()).nearestTo(QUERY).collectAsList(),
          QUERY,
          metric,
          12,
          filter.getValue());
    }
  }

  @Test
  void withoutAnIndexTasksShareEvenOneFragment() {
    VectorSearch search = create("none", "l2");
    spark.conf().set("spark.sql.files.maxPartitionBytes", 10_000);
    Dataset<Row> found = search.filter("id > 20").numResults(40).nearestTo(QUERY);
    assertThat(runScan(found).execute().getNumPartitions()).isGreaterThan(12);
    assertNearest(found.collectAsList(), QUERY, "l2", 40, id -> id > 20);
    assertNearest(
        search.numResults(Integer.MAX_VALUE).nearestTo(QUERY).collectAsList(),
        QUERY,
        "l2",
        ROWS,
        id -> true);
  }

  @Test
  void anApproximateSearchStillGivesTrueDistancesAndEnoughRows() {
    VectorSearch search = create("IVF_PQ", "l2").nprobes(1);
    assertNearest(
        search.filter("id < 8").nearestTo(QUERY).collectAsList(), QUERY, "l2", 10, id -> id < 8);
    List<Row> found = search.numResults(900).nearestTo(QUERY).collectAsList();
    assertThat(found)
        .hasSize(900)
        .allSatisfy(
            row ->
                assertThat((double) row.getFloat(3))
                    .isCloseTo(DATA.distance((int) row.getLong(0), QUERY, "l2"), within(1e-3)));
    assertThat(search.nearestTo(DATA.vectors().get(1450)).first().getLong(0)).isEqualTo(1450);
  }

  @Test
  void anotherMetricThanTheIndexsIsExact() {
    assertNearest(
        create("IVF_PQ", "l2").distanceType("COSINE").nearestTo(QUERY).collectAsList(),
        QUERY,
        "cosine",
        10,
        id -> true);
  }

  @Test
  void aNewIndexReplacesTheColumnsEarlierOne() {
    VectorSearch search = create("IVF_PQ", "l2");
    table().createIndex("V", "IVF_FLAT", Map.of("distance_type", "dot"));
    assertNearest(search.nearestTo(QUERY).collectAsList(), QUERY, "dot", 10, id -> true);
    try (org.lance.Dataset table = sdk()) {
      assertThat(table.listIndexes()).containsExactlyInAnyOrder("v_idx", "tag_idx", "id_idx");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "IVF_FLAT"})
  void joinsEachQueryWithItsNeighbours(String index) {
    Dataset<Row> queries =
        QUERIES.rows(spark, 0, 20).union(spark.sql("SELECT 20L, '', null")).repartition(3);
    Dataset<Row> joined =
        create(index, "l2")
            .numResults(4)
            .filter("id >= 50")
            .select("TAG", "id")
            .nearestJoin(queries, "v");
    assertThat(joined.schema().simpleString())
        .isEqualTo(
            "struct<id:bigint,tag:string,v:array<float>,neighbor:struct<tag:string,id:bigint>,_distance:float>");

    Map<Long, List<Row>> found =
        joined.selectExpr("id AS query", "neighbor.id", "_distance").collectAsList().stream()
            .collect(Collectors.groupingBy(row -> row.getLong(0)));
    assertThat(found).hasSize(20);
    found.forEach(
        (query, rows) ->
            assertNearest(rows, QUERIES.vectors().get(query.intValue()), "l2", 4, id -> id >= 50));
  }

  @ParameterizedTest
  @ValueSource(strings = {"*", "neighbor.id", "_distance", "count(*)", "neighbor.id, _distance"})
  void aJoinRunsInBatchesWhateverIsSelected(String selected) {
    Dataset<Row> joined =
        create("none", "l2")
            .nearestJoin(QUERIES.rows(spark, 0, 20), "v")
            .selectExpr(selected.split(", "));
    assertThat(plan(joined)).contains("BatchedCall");
    assertThat(joined.collectAsList()).hasSize(selected.startsWith("count") ? 1 : 200);
  }

  @Test
  void aLargeBatchIsExactWhereAScanCostsLessThanTheIndex() {
    VectorSearch search = create("IVF_FLAT", "l2");
    table().createIndex("v", "IVF_FLAT", Map.of("num_partitions", 40));
    Embeddings many = Embeddings.random(150, 3);
    Dataset<Row> queries = many.rows(spark, 0, 150).coalesce(1);
    for (String filter : List.of("id >= 0", "id >= 50")) {
      Map<Long, List<Row>> found =
          search
              .nprobes(5)
              .filter(filter)
              .nearestJoin(queries, "v")
              .selectExpr("id AS query", "neighbor.id", "_distance")
              .collectAsList()
              .stream()
              .collect(Collectors.groupingBy(row -> row.getLong(0)));
      int least = Integer.parseInt(filter.substring("id >= ".length()));
      assertThat(found).hasSize(150);
      found.forEach(
          (query, rows) ->
              assertNearest(
                  rows, many.vectors().get(query.intValue()), "l2", 10, id -> id >= least));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "IVF_PQ"})
  void aLateralSearchIsAJoinInBatches(String index) {
    create(index, "cosine");
    QUERIES.rows(spark, 0, 20).coalesce(1).createOrReplaceTempView("queries");
    Dataset<Row> joined =
        sql(
            """
            SELECT q.id AS query, n.* FROM queries q, LATERAL vector_search(
              '%s', 'v', q.v, 3, 'cosine', refine_factor => 200, with_row_id => true, columns => array('id')) n"""
                .formatted(path()));

    assertThat(joined.columns()).containsExactly("query", "id", "_rowid", "_distance");
    assertThat(plan(joined)).contains("BatchedCall");
    Map<Long, List<Row>> found =
        joined.collectAsList().stream().collect(Collectors.groupingBy(row -> row.getLong(0)));
    assertThat(found).hasSize(20);
    found.forEach(
        (query, rows) ->
            assertNearest(rows, QUERIES.vectors().get(query.intValue()), "cosine", 3, id -> true));
    assertThat(
            joined
                .join(
                    load().selectExpr("id", "_rowid"),
                    ScalaCollections.toSeq(List.of("id", "_rowid")))
                .count())
        .isEqualTo(60);
  }

  @Test
  void aLeftJoinKeepsTheQueriesWithoutANeighbour() {
    writer("SELECT id, array(float(id)) AS v FROM range(3)")
        .option("vectorColumns", "v:1")
        .save(path());
    sql("SELECT * FROM VALUES (1, array(1F)), (2, null), (3, array(50F)) AS t(q, e)")
        .createOrReplaceTempView("queries");
    String search = "vector_search('%s', 'v', e, 1, upper_bound => 4)".formatted(path());

    for (String right :
        List.of(search + " n", search + " n ON true", "(SELECT * FROM " + search + ") n")) {
      assertThat(text(sql("SELECT q, n.id FROM queries LEFT JOIN LATERAL " + right)))
          .containsExactlyInAnyOrder("{1, 1}", "{2, null}", "{3, null}");
    }
    assertThat(text(sql("SELECT q, (SELECT min(id) FROM " + search + ") FROM queries")))
        .containsExactlyInAnyOrder("{1, 1}", "{2, null}", "{3, null}");
  }

  @Test
  void lanceSparksArgumentsChooseAmongTheNearest() {
    create("IVF_FLAT", "l2");
    String search =
        "SELECT id FROM vector_search('%s', query_vector => %s, k => 5, "
            .formatted(path(), Arrays.toString(QUERY).replace("[", "array(").replace(']', ')'));
    List<Long> nearest = DATA.nearest(QUERY, "l2", 10, VectorSearchTest::isLive);
    double bound = DATA.distance(nearest.get(2).intValue(), QUERY, "l2") + 1e-3;

    Map<String, List<Long>> expected =
        Map.of(
            "offset => 2",
            nearest.subList(2, 7),
            "upper_bound => " + bound,
            nearest.subList(0, 3),
            "lower_bound => " + bound,
            nearest.subList(3, 8),
            "filter => 'id <> %d', prefilter => false".formatted(nearest.get(0)),
            nearest.subList(1, 5),
            "filter => 'id IN (SELECT id FROM range(9))'",
            DATA.nearest(QUERY, "l2", 5, id -> id < 9),
            "fast_search => true",
            DATA.nearest(QUERY, "l2", 5, id -> id < INDEXED && isLive(id)),
            "bypass_vector_index => true, nprobes => 1",
            nearest.subList(0, 5));
    expected.forEach(
        (arguments, ids) ->
            assertThat(sql(search + arguments + ")").as(Encoders.LONG()).collectAsList())
                .as(arguments)
                .isEqualTo(ids));
  }

  @Test
  void sqlTakesAPathOrANameAndAnyExpressionForTheVector() {
    create("IVF_FLAT", "l2");
    load().createOrReplaceTempView("items");
    String literal = Arrays.toString(QUERY).replace("[", "array(").replace(']', ')');
    for (String table : List.of(path(), name(), "items")) {
      Dataset<Row> found =
          spark.sql(
              "SELECT * FROM vector_search(num_results => 3, table => :table, vector_column => 'v', query_vector => "
                  + literal
                  + ", nprobes => 4, refine_factor => 2, distance_type => 'l2', filter => 'id > 5')",
              Map.<String, Object>of("table", table));
      assertThat(found.columns()).containsExactly("id", "tag", "v", "_distance");
      assertNearest(found.collectAsList(), QUERY, "l2", 3, id -> id > 5);
    }
    String likeRow1300 = " FROM vector_search('items', 'v', (SELECT v FROM items WHERE id = 1300)";
    assertThat(ids(spark.sql("SELECT id" + likeRow1300 + ", 1)"))).containsExactly(1300L);
    assertThat(ids(spark.sql("SELECT id" + likeRow1300 + ", version => 1)")))
        .hasSize(10)
        .allMatch(id -> id < INDEXED);
    assertThat(ids(spark.sql("SELECT count(*) AS id" + likeRow1300 + ")"))).containsExactly(10L);
    // A WHERE comes after the search.
    assertThat(ids(spark.sql("SELECT id" + likeRow1300 + ") WHERE id != 1300"))).hasSize(9);
  }

  @ParameterizedTest
  @CsvSource({"float,none", "double,none", "float,IVF_FLAT", "double,IVF_FLAT"})
  void rowsWithoutADistanceAreLeftOutAndOtherColumnsComeWhole(String type, String index) {
    writer(
            """
        SELECT id, cast(CASE id % 5 WHEN 0 THEN null WHEN 1 THEN array(0, 0) WHEN 2 THEN array(double('NaN'), 1) ELSE array(1, id) END AS ARRAY<TYPE>) AS `my vec/1`,
          if(id < 50, null, named_struct('n', id, 'text', repeat('x', 500))) AS s, if(id < 50, null, map('a', id)) AS m FROM range(0, 600, 1, 1)
        """
                .replace("TYPE", type))
        .option("vectorColumns", "my vec/1:2")
        .save(path());
    if (!index.equals("none")) {
      table().createIndex("my vec/1", index, Map.of("distance_type", "cosine"));
    }
    VectorSearch search = table().vectorSearch("my vec/1").distanceType("cosine").numResults(3);
    for (String filter : List.of("", "id < 500", "id % 1000 < 500")) {
      assertSameRows(
          search.filter(filter).nearestTo(new float[] {1, 0}).drop("_distance"),
          load().where("id IN (3, 4, 8)"));
    }
    assertThat(
            search.numResults(1000).nearestJoin(spark.sql("SELECT array(1, 0) AS q"), "q").count())
        .isEqualTo(240);
  }

  @Test
  void anEmptyTableHasNoNeighbours() {
    writer(DATA.rows(spark, 0, 0)).option("vectorColumns", "v:16").save(path());
    assertThat(table().vectorSearch("v").nearestTo(QUERY).collectAsList()).isEmpty();
    assertThat(
            table().vectorSearch("v").nearestJoin(QUERIES.rows(spark, 0, 2), "v").collectAsList())
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"IVF_FLAT, 1", "IVF_PQ, 10"})
  void onlyAQuantizedIndexRefinesByDefault(String type, int factor) {
    String other = folder.resolve("other.lance").toString();
    writer("SELECT id, array(float(id), 1F) AS v FROM range(300)")
        .option("vectorColumns", "v:2")
        .save(other);
    LanceTable table = LanceTable.forPath(spark, other);
    table.createIndex("v", type);
    assertThat(plan(table.vectorSearch("v").nearestTo(new float[] {1, 1})))
        .containsPattern("refine_factor " + factor + "\\b");
  }
}
