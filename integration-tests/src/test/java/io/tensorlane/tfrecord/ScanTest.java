package io.tensorlane.tfrecord;

import static io.tensorlane.tfrecord.ReferenceFiles.example;
import static io.tensorlane.tfrecord.ReferenceFiles.frames;
import static io.tensorlane.tfrecord.ReferenceFiles.framesWithIds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.protobuf.ByteString;
import com.google.protobuf.StringValue;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.tensorflow.proto.BytesList;
import org.tensorflow.proto.Example;
import org.tensorflow.proto.Feature;

@Tag("smoke")
class ScanTest extends SparkTestBase {
  @Test
  void loadIsAVersionTwoScanThatShowsWhatWasPushed() {
    writer(spark.sql("SELECT 1 a, 2 b, 3 p"))
        .partitionBy("p")
        .mode(SaveMode.Append)
        .save(folder.toString());

    assertThat(
            load().where("p = 3").select("b").limit(5).queryExecution().executedPlan().toString())
        .contains("BatchScan tfrecord", "ReadSchema: struct<b:int>", "PushedLimit: 5")
        .containsPattern("PartitionFilters: \\[.*p#\\d+ = 3");
  }

  @Test
  void sparksCopyOfEachRowIsLeftOutOnlyWhereItChangesNothing() {
    spark.conf().set("spark.sql.adaptive.enabled", false);
    writer(spark.sql("SELECT 1L a, 'x' b, 3 p"))
        .partitionBy("p")
        .mode(SaveMode.Append)
        .save(folder.toString());

    assertThat(load().select("a", "b").queryExecution().executedPlan())
        .isInstanceOf(BatchScanExec.class);
    assertThat(load().select("a", "b").collectAsList()).containsExactly(RowFactory.create(1L, "x"));
    assertThat(load().select("b", "a").collectAsList()).containsExactly(RowFactory.create("x", 1L));
    assertThat(load().collectAsList()).containsExactly(RowFactory.create(1L, "x", 3));
    assertThat(load().select().repartition(2).collectAsList()).containsExactly(RowFactory.create());
  }

  @ParameterizedTest
  @EnumSource
  void splitsOfAnySizeGiveEachRecordOnce(Route route) throws IOException {
    use(route);
    Files.write(folder.resolve("data"), framesWithIds(10));
    for (int splitBytes : new int[] {5, 12, 30, 31, 32, 62, 100, 309, 310}) {
      splitInto(splitBytes);
      assertThat(load().rdd().getNumPartitions()).isEqualTo((310 + splitBytes - 1) / splitBytes);
      assertThat(ids(load())).isEqualTo(range(10));
    }
    splitInto(31);
    assertThat(
            reader().option("splittable", false).load(folder.toString()).rdd().getNumPartitions())
        .isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource
  void aCompressedFileWithoutASuffixIsReadOnce(Route route) throws IOException {
    use(route);
    try (OutputStream gzip =
        new GZIPOutputStream(Files.newOutputStream(folder.resolve("train-00000-of-00001")))) {
      gzip.write(framesWithIds(100));
    }
    splitInto(200);

    assertThat(ids(load())).isEqualTo(range(100));
  }

  @ParameterizedTest
  @EnumSource
  void unwantedFeaturesAndCountsAreNotDecoded(Route route) throws IOException {
    use(route);
    Files.write(
        folder.resolve("a"),
        frames(example("id: int64_list { value: 7 }", "wrong: float_list { value: [1, 2] }")));
    assertThat(ids(load("id bigint, wrong string"))).containsExactly(7L);

    Files.write(folder.resolve("b"), frames(StringValue.of("no features in here")));
    assertThat(load("id bigint").count()).isEqualTo(2);
  }

  @Test
  void aLimitStopsTheRead() throws IOException {
    byte[] bytes = framesWithIds(100);
    Files.write(folder.resolve("data"), Arrays.copyOf(bytes, bytes.length - 1));

    assertThat(scanMetrics(load("id bigint").limit(3))).containsEntry("recordsRead", 3L);
    assertThat(ids(load("id bigint").where("id > 49").limit(2))).containsExactly(50L, 51L);
  }

  @ParameterizedTest
  @EnumSource
  void aQueryThatEndsEarlyNeverTakesRowsFromInsideALargeRecord(Route route) throws IOException {
    use(route);
    Example.Builder outer = ReferenceFiles.withId(1).toBuilder();
    BytesList nested =
        BytesList.newBuilder().addValue(ByteString.copyFrom(framesWithIds(100_000))).build();
    outer
        .getFeaturesBuilder()
        .putFeature("nested", Feature.newBuilder().setBytesList(nested).build());
    Files.write(
        folder.resolve("data"),
        frames(ReferenceFiles.withId(0), outer.build(), ReferenceFiles.withId(2)));
    splitInto(1 << 20);

    assertThat(ids(load("id bigint").limit(10).repartition(2))).isEqualTo(range(3));
    Dataset<Row> filtered = load("id bigint").where("id % 2 = 0");
    assertThat(ids(filtered.limit(3).repartition(2))).containsExactly(0L, 2L);
    assertThat(ids(filtered.coalesce(2).limit(3).repartition(2))).containsExactly(0L, 2L);
    assertThat(filtered.takeAsList(3)).map(row -> row.getLong(0)).containsExactly(0L, 2L);
    assertThat(filtered.where("id > 2").limit(1).isEmpty()).isTrue();
    Dataset<Row> lenient =
        reader().option("mode", "DROPMALFORMED").schema("id bigint").load(folder.toString());
    assertThat((Row[]) lenient.tail(2)).extracting(row -> row.getLong(0)).containsExactly(1L, 2L);
    // These plans show no limit. Under the last, no task reaches the end of its split.
    Stream.<Runnable>of(
            () -> load("id bigint").count(),
            () -> filtered.javaRDD().take(3),
            () -> filtered.where("id > 2").toLocalIterator().next(),
            () ->
                filtered
                    .javaRDD()
                    .mapPartitions(rows -> List.of(rows.hasNext()).iterator())
                    .collect())
        .forEach(
            query ->
                assertThat(messages(catchThrowable(query::run)))
                    .contains("cannot be split", "splittable=false"));
    assertThat(ids(reader().option("splittable", false).load(folder.toString())))
        .isEqualTo(range(3));
  }

  @ParameterizedTest
  @EnumSource
  void aSoundFileIsStillSplitWhereNoLimitTakesItsRows(Route route) throws IOException {
    use(route);
    Files.write(folder.resolve("data"), framesWithIds(100));
    splitInto(31 * 25);
    Dataset<Row> rows = load("id bigint");

    assertThat(
            rows.selectExpr("spark_partition_id() AS task")
                .selectExpr("max(task)")
                .first()
                .getInt(0))
        .isEqualTo(3);
    assertThat(
            rows.javaRDD()
                .mapPartitions(
                    split -> List.of(split.hasNext() ? split.next().getLong(0) : -1).iterator())
                .collect())
        .containsExactly(0L, 25L, 50L, 75L);
  }

  @ParameterizedTest
  @EnumSource
  void anOptionThatWouldChooseOtherRowsIsRefused(Route route) {
    use(route);
    append("SELECT 1 AS id");
    for (String option : List.of("versionasof", "versionasoff", "snapshot-id")) {
      assertThatThrownBy(() -> reader().option(option, 1).load(folder.toString()))
          .hasMessageContaining("'" + option + "'");
      assertThatThrownBy(
              () -> reader().option(option, 1).schema("id int").load(folder.toString()).count())
          .hasMessageContaining("'" + option + "'");
    }
  }

  @ParameterizedTest
  @CsvSource({"false, false", "true, false", "false, true", "true, true"})
  void aRefreshedViewListsItsFilesAgain(boolean inSql, boolean cached) throws IOException {
    Files.write(folder.resolve("a"), framesWithIds(1));
    Dataset<Row> loaded = cached ? load().cache() : load();
    load().where("id >= 0").createOrReplaceTempView("v");
    spark.sql("CREATE TEMPORARY VIEW w USING tfrecord OPTIONS (path '%s')".formatted(folder));
    spark.sql("CREATE TEMPORARY VIEW both AS SELECT * FROM v UNION ALL SELECT * FROM w");
    assertThat(ids(spark.table("both"))).containsExactly(0L, 0L);
    Files.delete(folder.resolve("a"));
    Files.write(folder.resolve("b"), framesWithIds(2));

    if (inSql) {
      spark.sql("REFRESH TABLE both");
    } else {
      spark.catalog().refreshTable("both");
    }

    assertThat(ids(spark.table("both"))).containsExactly(0L, 0L, 1L, 1L);
    loaded.unpersist();
  }

  @Test
  void aRefreshThatFindsOtherPartitionColumnsIsAnError() {
    writer(spark.sql("SELECT 1 AS id, 1 AS day"))
        .partitionBy("day")
        .mode("overwrite")
        .save(folder.toString());
    load().createOrReplaceTempView("v");
    writer(spark.sql("SELECT 1 AS id, 'x' AS day"))
        .partitionBy("day")
        .mode("overwrite")
        .save(folder.toString());

    spark.sql("REFRESH TABLE v");

    assertThatThrownBy(() -> spark.table("v").collectAsList())
        .hasMessageContainingAll("day INT", "day STRING", "Load it again");
  }

  @ParameterizedTest
  @EnumSource
  void aPrunedPartitionIsNotOpened(Route route) throws IOException {
    use(route);
    Files.write(
        Files.createDirectories(folder.resolve("day=2026-01-01")).resolve("data"),
        framesWithIds(2));
    Files.writeString(
        Files.createDirectories(folder.resolve("day=2026-02-01")).resolve("data"), "not records");

    assertThat(json(load("id bigint").where("month(day) = 1")))
        .containsExactly("{'id':0,'day':'2026-01-01'}", "{'id':1,'day':'2026-01-01'}");
  }

  @Test
  void aJoinPrunesPartitionsAtRunTime() {
    spark.conf().set("spark.sql.adaptive.enabled", false);
    writer(
            spark.sql(
                "SELECT id, date_add(DATE '2026-01-01', int(id % 10)) `the.day` FROM range(0, 1000,"
                    + " 1, 1)"))
        .partitionBy("the.day")
        .mode(SaveMode.Append)
        .save(folder.toString());
    load().createOrReplaceTempView("facts");
    Dataset<Row> join =
        spark.sql(
            """
            SELECT /*+ BROADCAST(days) */ facts.id FROM facts
            JOIN (SELECT date_add(DATE '2026-01-01', int(id)) day FROM range(10) WHERE id IN (3, 4)) days
            ON facts.`the.day` = days.day\
            """);

    assertThat(scanMetrics(join)).containsEntry("filesRead", 2L);
    assertThat(ids(join)).hasSize(200).allMatch(id -> id % 10 == 3 || id % 10 == 4);
  }

  @Test
  void metadataIsTheSameAsOnSparksOwnRoute() throws IOException {
    Files.write(
        Files.createDirectories(folder.resolve("p=a b")).resolve("50% of it.tfrecord"),
        framesWithIds(4));
    splitInto(62);
    List<List<String>> byRoute = new ArrayList<>();
    for (Route route : Route.values()) {
      use(route);
      byRoute.add(
          json(load().selectExpr("id", "p", "_metadata.*", "input_file_name()").sort("id")));
      assertThat(
              json(
                  load()
                      .where("_metadata.file_block_start > 0")
                      .selectExpr("id", "_metadata.file_size")))
          .containsExactly("{'id':2,'file_size':124}", "{'id':3,'file_size':124}");
      assertThat(load().columns()).containsExactly("id", "p");
    }

    assertThat(byRoute.get(0)).hasSize(4).isEqualTo(byRoute.get(1));
  }

  @Test
  void aFeatureNamedMetadataIsData() {
    append("SELECT 5 _metadata");
    assertThat(json(load().select("_metadata"))).containsExactly("{'_metadata':5}");
  }

  @Test
  void reportsMetricsOverAllFilesOfATask() throws IOException {
    spark.conf().set("spark.sql.adaptive.enabled", false);
    Files.write(folder.resolve("a"), framesWithIds(120));
    Files.write(folder.resolve("b"), Arrays.copyOf(framesWithIds(4), 100));
    splitInto(1000);
    Dataset<Row> rows = reader().option("mode", "DROPMALFORMED").load(folder.toString());

    Map<String, Long> expected =
        Map.of(
            "filesRead",
            2L,
            "recordsRead",
            123L,
            "recordBytesRead",
            123 * 15L,
            "malformedRecordsDropped",
            1L);
    assertThat(scanMetrics(rows)).isEqualTo(expected);
    assertThat(scanMetrics(rows.coalesce(1))).isEqualTo(expected);
  }

  @Test
  void scansThatDifferInOptionsOrLimitAreNotShared() throws IOException {
    Files.write(folder.resolve("a"), framesWithIds(2));
    Files.write(folder.resolve("b"), framesWithIds(5));
    Dataset<Row> a = reader().option("pathGlobFilter", "a").load(folder.toString());
    Dataset<Row> b = reader().option("pathGlobFilter", "b").load(folder.toString());

    assertThat(ids(a.repartition(2).union(b.repartition(2)))).hasSize(7);
    assertThat(ids(b.limit(1).repartition(2).union(b.limit(4).repartition(2)))).hasSize(5);
  }

  @Test
  void aCachedLoadIsFoundAgainAndRefreshedByAWrite() {
    append("SELECT 0L id");
    Dataset<Row> cached = load().cache();
    try {
      assertThat(cached.count()).isEqualTo(1);
      assertThat(load().queryExecution().executedPlan().toString()).contains("InMemory");
      append("SELECT 1L id");
      assertThat(ids(load())).isEqualTo(range(2));
    } finally {
      cached.unpersist();
    }
  }

  @Test
  void aGlobThatMatchesMoreIsAnotherTable() throws IOException {
    Files.write(folder.resolve("a"), framesWithIds(2));
    Dataset<Row> before = reader().load(folder + "/*");
    Files.write(folder.resolve("b"), framesWithIds(3));

    assertThat(ids(reader().load(folder + "/*").except(before.where("id >= 0"))))
        .containsExactly(2L);
  }

  @Test
  void aScanFollowsItsOwnSessionAndNotTheActiveOne() throws IOException {
    Files.write(folder.resolve("a"), framesWithIds(1));
    SparkSession other = spark.newSession();
    other.conf().set("spark.sql.caseSensitive", true);

    assertThat(json(other.read().format("tfrecord").schema("ID bigint").load(folder.toString())))
        .containsExactly("{}");
  }

  @ParameterizedTest
  @EnumSource
  void twoSpellingsInOneTaskAreAnErrorUnlessCaseMatters(Route route) throws IOException {
    use(route);
    Files.write(folder.resolve("a"), frames(example("ID: int64_list { value: 1 }")));
    assertThat(ids(load("id bigint"))).containsExactly(1L);

    Files.write(folder.resolve("b"), framesWithIds(1));
    assertThat(messages(catchThrowable(() -> load("id bigint").coalesce(1).collectAsList())))
        .contains("'ID'", "'id'", "spark.sql.caseSensitive");

    spark.conf().set("spark.sql.caseSensitive", true);
    assertThat(json(load())).containsExactlyInAnyOrder("{'ID':1}", "{'id':0}");
  }

  @Test
  void recordTypeExampleLeavesFeatureListsOut() {
    writer(spark.sql("SELECT 1 id, array(array(2)) steps"))
        .option("recordType", "sequenceexample")
        .mode(SaveMode.Append)
        .save(folder.toString());

    assertThat(json(load())).containsExactly("{'id':1,'steps':[[2]]}");
    assertThat(json(reader().option("RECORDTYPE", "example").load(folder.toString())))
        .containsExactly("{'id':1}");
  }
}
