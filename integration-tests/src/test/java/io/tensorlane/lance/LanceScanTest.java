package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.lance.snapshot.SharedVersions;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LanceScanTest extends LanceTestBase {
  @Test
  void packsTinyFragmentsAndOpensTheTableOnce() {
    writer(spark.range(0, 2000, 1, 1).toDF()).option("max_rows_per_file", 1).save(path());
    assertThat(tasks(load())).isBetween(2, 100);
    SparkPlan scan = runScan(load());
    assertThat(metric(scan, "fragmentsRead")).isEqualTo(2000);
    assertThat(metric(scan, "rowsRead")).isEqualTo(2000);
    assertThat(metric(scan, "tableOpens")).isEqualTo(1);
    assertThat(metric(runScan(load()), "tableOpens")).isZero();
    assertThat(load().as(Encoders.LONG()).collectAsList()).isEqualTo(range(2000));
  }

  /** Spark fails to print these, and logs those that a source says it has taken. */
  @Test
  void takesPartOfAFilterThatSparkCannotPrint() {
    writer(
            "SELECT id, id %% 2 = 0 AS b, string(id) %s AS c, binary(string(id)) AS x FROM range(10)"
                .formatted(SPARK_3 ? "" : "COLLATE UTF8_LCASE"))
        .save(path());
    for (String part :
        List.of("startswith(c, '4')", "endswith(c, '4')", "x IN (X'34', X'35', NULL)")) {
      assertThat(ids(load().where("id <= 0 OR (b AND " + part + ")"))).containsExactly(0L, 4L);
    }
  }

  @Test
  void splitsALargeFragmentWithDeletedRows() {
    writer(spark.range(0, 10_000, 1, 1).toDF()).save(path());
    try (org.lance.Dataset table = sdk()) {
      table.delete("id < 3000 OR id % 7 = 0");
    }
    spark.conf().set("spark.sql.files.maxPartitionBytes", 10_000);
    Dataset<Row> live = spark.range(3000, 10_000).where("id % 7 != 0").toDF();
    assertThat(tasks(load())).isEqualTo(8);
    assertSameRows(load(), live);
    assertSameRows(load().where("id > 5000"), live.where("id > 5000"));
    assertSameRows(load().limit(2000), live.limit(2000));
    assertSameRows(load().orderBy("id").limit(5), live.limit(5));
    assertThat(load().count()).isEqualTo(6000);
    assertThat(load().where("id >= 9000").count()).isEqualTo(live.where("id >= 9000").count());
  }

  @Test
  void explainsWhatWasPushedDown() {
    append("SELECT id, string(id) AS s, double(id) AS d, array(id) AS list FROM range(100)");
    assertThat(plan(load().where("id > 5 AND s = \"it's\"").select("d")))
        .contains("version: 1", "reader: columnar", "`id` > 5", "`s` = 'it''s'")
        .doesNotContain("Filter ");
    assertThat(plan(load().select("list"))).contains("reader: rows").doesNotContain("Project");
    assertThat(plan(load().limit(7))).contains("limit: 7");
    assertThat(plan(load().orderBy("s").limit(3))).contains("top 3 by: s ASC NULLS FIRST");
    assertThat(plan(load().orderBy("d").limit(3))).doesNotContain("limit: ");
    assertThat(plan(load().groupBy().count())).contains("100 AS count").doesNotContain("LanceScan");
    assertThat(plan(load().where("id > 5").groupBy().count()))
        .containsPattern("lance\\[] LanceScan .*filter: ");
    assertThat(plan(reader().option("pushDownFilters", false).load(path()).where("id > 5")))
        .doesNotContain("filter: ");
    assertThat(metric(runScan(load().where("id >= 90")), "rowsRead")).isEqualTo(10);
    assertThat(json(load().where("id > 5").selectExpr("count(*) AS a", "count(1) + 1 AS b")))
        .containsExactly("{'a':94,'b':95}");
    assertThat(load().limit(7).count()).isEqualTo(7);
    assertThat(load().where("id > 1000").count()).isZero();
  }

  @Test
  void countsADistinctConstantOnce() {
    append("SELECT id FROM range(100)");
    assertThat(json(load().selectExpr("count(DISTINCT 1) AS n"))).containsExactly("{'n':1}");
    assertThat(
            json(load().selectExpr("count(*) + 1 AS n", "count(1) FILTER (WHERE id < 3) AS few")))
        .containsExactly("{'n':101,'few':3}");
    assertThat(json(load().selectExpr("count(null) AS n"))).containsExactly("{'n':0}");
    assertThat(load().sample(0.5, 1).count()).isBetween(20L, 80L);
  }

  @Test
  void survivesHugeFilters() {
    append("SELECT id, string(id) AS s FROM range(3000)");
    String chain =
        IntStream.range(0, 450)
            .mapToObj(i -> i % 2 == 0 ? "id = " + i : "s = '" + i + "'")
            .collect(Collectors.joining(" OR "));
    assertThat(load().where(chain).count()).isEqualTo(450);
    assertThat(
            load()
                .where(
                    "id IN ("
                        + IntStream.range(0, 2500)
                            .mapToObj(Integer::toString)
                            .collect(Collectors.joining(","))
                        + ")")
                .count())
        .isEqualTo(2500);
    String nested = "id = 0";
    for (int depth = 1; depth <= 40; depth++) {
      nested = "id = %d OR (id < %d AND (%s))".formatted(depth, 100 + depth, nested);
    }
    assertThat(load().where(nested).count()).isEqualTo(41);
  }

  @Test
  void tellsApartNamesThatLanceMightConfuse() {
    spark.conf().set("spark.sql.caseSensitive", true);
    append(
        "SELECT id AS a, 9 - id AS A, id AS `select`, id AS `it's \"x\"`, id AS `x/y z`, id AS"
            + " `😀`, id AS _fragid FROM range(10)");
    for (String column : load().columns()) {
      String quoted = "`" + column + "`";
      assertThat(ids(load().where(quoted + " = 2").selectExpr("a AS id")))
          .containsExactly(column.equals("A") ? 7L : 2L);
      assertThat(ids(load().orderBy(quoted).limit(1).selectExpr("a AS id")))
          .containsExactly(column.equals("A") ? 9L : 0L);
    }
  }

  @Test
  void broadcastsASmallTableAndNotALargeOne() {
    append("SELECT id, md5(string(id)) AS text FROM range(20000)");
    spark.conf().set("spark.sql.autoBroadcastJoinThreshold", 300_000);
    assertThat(plan(spark.range(1_000_000).join(load().select("id"), "id")))
        .contains("BroadcastHashJoin");
    assertThat(plan(spark.range(1_000_000).join(load(), "id"))).doesNotContain("BroadcastHashJoin");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void givesMetadataColumns(boolean columnar) {
    writer(spark.range(0, 4, 1, 1).toDF()).option("max_row_per_file", 2).save(path());
    Dataset<Row> table = reader().option("columnar", columnar).load(path());
    assertThat(table.columns()).containsExactly("id");
    assertThat(json(table.select("_fragid", "id", "_rowaddr", "_rowid").where("id = 3")))
        .containsExactly("{'_fragid':1,'id':3,'_rowaddr':4294967297,'_rowid':4294967297}");
    assertThat(json(table.select("_fragid").where("_fragid = 1")))
        .containsExactly("{'_fragid':1}", "{'_fragid':1}");
  }

  @Test
  void travelsInTime() {
    List<Instant> times = new ArrayList<>();
    for (int version = 1; version <= 6; version++) {
      append("SELECT 1 AS id");
      times.add(Instant.now());
    }
    try (org.lance.Dataset table = sdk()) {
      table.tags().create("gold", 2);
    }
    assertThat(reader().option("version", 3).load(path()).count()).isEqualTo(3);
    assertThat(reader().option("versionAsOf", 4).load(path()).collectAsList()).hasSize(4);
    assertThat(reader().option("tag", "gold").load(path()).count()).isEqualTo(2);
    for (int version = 1; version <= 6; version++) {
      String local =
          LocalDateTime.ofInstant(times.get(version - 1), ZoneId.of("Asia/Kolkata")).toString();
      assertThat(reader().option("timestampAsOf", local).load(path()).count()).isEqualTo(version);
    }
    assertThat(spark.sql("SELECT * FROM " + name() + " VERSION AS OF 5").count()).isEqualTo(5);
    assertThat(spark.sql("SELECT * FROM " + name() + " VERSION AS OF 'gold'").count()).isEqualTo(2);
    assertThat(
            spark
                .sql("SELECT * FROM " + name() + " TIMESTAMP AS OF '" + times.get(2) + "'")
                .count())
        .isEqualTo(3);
    assertThat(spark.read().option("version", 1).table(name()).count()).isEqualTo(1);
  }

  @Test
  void aDataFrameStaysAtItsVersion() {
    append("SELECT id FROM range(3)");
    Dataset<Row> before = load();
    writer("SELECT 'other' AS text").mode(SaveMode.Overwrite).save(path());
    assertThat(ids(before)).isEqualTo(range(3));
  }

  @Test
  void tellsATableFromALaterOneAtItsPath() {
    append("SELECT id FROM range(3)");
    Dataset<Row> unread = load();
    org.lance.Dataset.drop(path(), Map.of());
    append("SELECT id FROM range(5)");
    assertThat(ids(load())).isEqualTo(range(5));
    assertThat(messages(catchThrowable(unread::collectAsList)))
        .contains("dropped or replaced", path());

    org.lance.Dataset.drop(path(), Map.of());
    append("SELECT id FROM range(2)");
    assertThat(ids(load())).isEqualTo(range(2));
  }

  @Test
  void keepsFewIdleTablesOpen() {
    for (int version = 1; version <= 8; version++) {
      append("SELECT 1 AS id");
      assertThat(ids(load())).hasSize(version);
    }
    assertThat(SharedVersions.size()).isLessThanOrEqualTo(4);
  }

  @Test
  void readsByADeclaredSchema() {
    append(
        "SELECT int(id) AS id, float(0.5) AS f, named_struct('a', 1, 'b', 'x') AS s, array(int(id))"
            + " AS list FROM range(2)");
    Dataset<Row> declared =
        reader()
            .schema("list array<bigint>, S struct<b: string>, F double, id bigint")
            .load(path());
    assertThat(json(declared.where("id = 1")))
        .containsExactly("{'list':[1],'S':{'b':'x'},'F':0.5,'id':1}");
    assertThatThrownBy(() -> reader().schema("id smallint").load(path()))
        .hasMessageContainingAll("'id'", "int", "smallint");
    assertThatThrownBy(() -> reader().schema("nope int").load(path()))
        .hasMessageContainingAll("'nope'", "[id, f, s, list]");
  }

  @Test
  void rowsSurviveBeingKept() {
    Dataset<Row> rows = spark.sql("SELECT id, array(string(id), null) AS list FROM range(3000)");
    writer(rows).save(path());
    for (boolean columnar : List.of(true, false)) {
      Dataset<Row> table =
          reader().option("columnar", columnar).option("batch_size", 100).load(path());
      assertThat(table.localCheckpoint().collectAsList()).isEqualTo(rows.collectAsList());
      assertThat(table.javaRDD().collect()).isEqualTo(rows.collectAsList());
      assertThat(table.cache().repartition(3).orderBy("id").collectAsList())
          .isEqualTo(rows.collectAsList());
      table.unpersist();
    }
  }

  private static long metric(SparkPlan scan, String name) {
    return scan.metrics().apply(name).value();
  }
}
