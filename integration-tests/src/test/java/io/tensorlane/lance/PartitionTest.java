package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.lance.schema.SqlExpressions;

@Tag("smoke")
class PartitionTest extends LanceTestBase {
  private static final String DAYS = "SELECT id, int(id % 4) AS day FROM range(0, 40, 1, 2)";

  private long fragmentsRead(Dataset<Row> query) {
    return runScan(query).metrics().apply("fragmentsRead").value();
  }

  private void assertOneValueEach(String value) {
    assertThat(load().selectExpr("_fragid", value + " AS v").distinct().count())
        .isEqualTo(load().select("_fragid").distinct().count());
  }

  private void overwriteDynamically(String query) {
    writer(query).mode("overwrite").option("partitionOverwriteMode", "dynamic").save(path());
  }

  @Test
  void everyWriteKeepsOneValueInAFragment() throws Exception {
    writer(DAYS).partitionBy("day").save(path());
    assertThat(ids(load())).isEqualTo(range(40));
    assertThat(text(load().where("day = 1").select("id").limit(3)))
        .containsExactly("{1}", "{5}", "{9}");
    append("SELECT id, tinyint(id % 2) AS DAY FROM range(40, 44)");
    append("SELECT 44L AS id");
    sql("UPDATE $t SET day = 9 WHERE id < 3");
    sql(
        "MERGE INTO $t t USING (SELECT id, int(id) AS day FROM range(43, 47)) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *");
    writer("SELECT id, int(id % 2) AS day FROM range(47, 50)").save(path() + "-source");
    spark
        .readStream()
        .format("lance")
        .load(path() + "-source")
        .writeStream()
        .format("lance")
        .trigger(Trigger.AvailableNow())
        .option("checkpointLocation", path() + "-checkpoint")
        .start(path())
        .awaitTermination();
    assertOneValueEach("day");
    sql("OPTIMIZE $t");

    assertThat(text(sql("SHOW PARTITIONS $t")))
        .containsExactly(
            "{day=0}",
            "{day=1}",
            "{day=2}",
            "{day=3}",
            "{day=45}",
            "{day=46}",
            "{day=9}",
            "{day=null}");
    assertThat(text(sql("SHOW PARTITIONS $t PARTITION (day = '9')"))).containsExactly("{day=9}");
    assertThat(fragmentsRead(load())).isEqualTo(8);
    assertOneValueEach("day");
    assertThat(ids(load())).isEqualTo(range(50));
    assertThat(new OtherClient(path()).<Long>get(table -> table.countRows("day = 9"))).isEqualTo(3);

    sql("ALTER TABLE $t RENAME COLUMN day TO d");
    writer(load()).mode("overwrite").save(path());
    assertThat(text(sql("DESCRIBE DETAIL $t").select("partitionColumns"))).containsExactly("{[d]}");
    assertOneValueEach("d");
  }

  @Test
  void filtersAndJoinsReadOnlyTheirPartitions() {
    writer(spark.sql(DAYS).coalesce(1)).partitionBy("day").save(path());
    Map.of(
            "day = 1",
            1,
            "day IN (1, 2, 7)",
            2,
            "day % 2 = 0 AND id > 3",
            2,
            "day <> 0",
            3,
            "day > 2 OR day IS NULL",
            1,
            "day = 1 OR id = 2",
            4,
            "string(day) LIKE '3%'",
            1)
        .forEach(
            (condition, fragments) -> {
              assertThat(fragmentsRead(load().where(condition)))
                  .as(condition)
                  .isEqualTo((long) fragments);
              assertThat(ids(load().where(condition)))
                  .isEqualTo(ids(spark.sql(DAYS).where(condition)));
            });
    Dataset<Row> joined =
        load().join(spark.createDataset(List.of(2L), Encoders.LONG()).toDF("day"), "day");
    assertThat(fragmentsRead(joined)).isEqualTo(1);
    assertThat(joined.count()).isEqualTo(10);
  }

  @Test
  void aDayIsOneOfTheSessionThatCreatedTheTable() {
    sql(
        "CREATE TABLE $t (id BIGINT, ts TIMESTAMP, region STRING) PARTITIONED BY (days(ts), region)");
    String hours =
        "SELECT id, TIMESTAMP '2026-03-01 00:00:00' + make_dt_interval(0, int(id)) AS ts, if(id %% 2 = 0, 'a/b', '') FROM range(%d, %d, 1, 1)";
    sql("INSERT INTO $t " + hours.formatted(0, 72));
    assertThat(text(sql("SHOW PARTITIONS $t")))
        .hasSize(6)
        .startsWith("{ts_day=2026-03-01/region=}", "{ts_day=2026-03-01/region=a%2Fb}");
    assertThat(fragmentsRead(load().where("ts >= '2026-03-02' AND ts < '2026-03-03'")))
        .isEqualTo(2);
    assertThat(fragmentsRead(load().where("to_date(ts) = '2026-03-03' AND region = ''")))
        .isEqualTo(1);

    spark.conf().set("spark.sql.sources.partitionOverwriteMode", "dynamic");
    sql("INSERT OVERWRITE $t " + hours.formatted(24, 26));
    assertThat(ids(load()))
        .isEqualTo(range(72).stream().filter(id -> id < 26 || id >= 48).toList());
    spark.conf().set("spark.sql.session.timeZone", "UTC");
    assertThat(ids(load().where("to_date(ts) = '2026-02-28'"))).isEqualTo(range(6));
    assertThat(text(sql("SHOW PARTITIONS $t PARTITION (ts_day = '2026-03-01', region = '')")))
        .containsExactly("{ts_day=2026-03-01/region=}");
    assertThat(failureOf("INSERT OVERWRITE $t " + hours.formatted(0, 24)))
        .contains("time zone", "UTC");
    assertThat(load().count()).isEqualTo(50);
  }

  @Test
  void firstOverwritesOfDifferentDaysBothLand() {
    Function<String, DataFrameWriter<Row>> days =
        query ->
            writer(query)
                .partitionBy("day")
                .mode("overwrite")
                .option("partitionOverwriteMode", "dynamic");
    defineRival(() -> days.apply("SELECT id, id AS day FROM range(2)").save(path()));
    days.apply("SELECT rival(id) + 10 AS id, id AS day FROM range(1, 3, 1, 1)").save(path());
    assertThat(ids(load())).containsExactly(0L, 11L, 12L);
    assertThat(fragmentsRead(load().where("day = 1"))).isEqualTo(1);
  }

  @Test
  void aTableThatHasLostItsPartitionsIsNotReplacedWhole() {
    writer(DAYS).partitionBy("day").save(path());
    // A cast by another client loses the column's metadata as well.
    new OtherClient(path())
        .run(
            table -> {
              table.addColumns(
                  new SqlExpressions.Builder().withExpression("other", "day + 0").build(),
                  Optional.empty());
              table.dropColumns(List.of("day"));
            });
    spark.conf().set("spark.sql.sources.partitionOverwriteMode", "dynamic");
    assertThat(
            messages(catchThrowable(() -> writer(load().limit(1)).mode("overwrite").save(path()))))
        .contains("has no partitions");
    assertThat(failureOf("INSERT OVERWRITE $t VALUES (1, 1)")).contains("has no partitions");
    assertThat(load().count()).isEqualTo(40);
  }

  @Test
  void textOfALimitedLengthPartitionsToo() {
    sql("CREATE TABLE $t (id BIGINT, v VARCHAR(3), c CHAR(3)) PARTITIONED BY (v, c)");
    sql("INSERT INTO $t VALUES (1, 'a', 'a'), (2, 'b', 'bb')");
    assertThat(ids(sql("SELECT * FROM $t WHERE c = 'bb' AND v = 'b'"))).containsExactly(2L);
    assertThat(fragmentsRead(sql("SELECT * FROM $t WHERE v = 'b'"))).isEqualTo(1);
    writer(load()).mode("overwrite").save(path());
    assertThat(text(table().partitions())).hasSize(2).allMatch(name -> name.contains("/c="));
  }

  @Test
  void awkwardValuesArePrunedRightly() {
    for (String values :
        List.of(
            "'', ' ', 'null', null, 'é😀/..', repeat('x', 500), repeat('x', 501)",
            "1.50, 1.5, -0.10, 100.00, 0.00, null",
            "true, false, null",
            "DATE '0001-01-01', DATE '1969-12-31', DATE '2026-01-01'",
            "TIMESTAMP '1969-12-31 23:59:59.999999', TIMESTAMP '2026-01-01 00:00:00'",
            "-9223372036854775808L, 9223372036854775807L")) {
      Dataset<Row> rows = spark.sql("SELECT posexplode(array(" + values + ")) AS (id, v)");
      writer(rows).partitionBy("v").mode("overwrite").save(path());
      assertThat(sql("SHOW PARTITIONS $t").count()).isEqualTo(rows.select("v").distinct().count());
      for (Row row : rows.collectAsList()) {
        Column same = functions.col("v").eqNullSafe(row.get(1));
        assertThat(ids(load().where(same))).as(values).isEqualTo(ids(rows.where(same)));
        assertThat(fragmentsRead(load().where(same))).as(values).isEqualTo(1);
      }
    }
  }

  @Test
  void eachFormOfOverwriteReplacesJustItsPartitions() throws Exception {
    writer(DAYS).partitionBy("day").save(path());
    overwriteDynamically("SELECT 100L AS id, 0 AS day");
    spark.sql("SELECT 101L AS id, 1 AS day").writeTo(name()).overwritePartitions();
    sql("INSERT OVERWRITE $t PARTITION (day = 2) VALUES (102)");
    overwriteDynamically("SELECT 0L AS id, 3 AS day WHERE false");
    assertThat(load().where("id < 100").count()).isEqualTo(10);

    spark.conf().set("spark.sql.sources.partitionOverwriteMode", "DYNAMIC");
    writer("SELECT 103L AS id, 3 AS day").mode("overwrite").partitionBy("day").save(path());
    writer("SELECT 104L AS id, 4 AS day").mode("overwrite").saveAsTable(name());
    spark.sql("SELECT 105L AS id, 5 AS day").write().mode("overwrite").insertInto(name());
    assertThat(ids(load())).containsExactly(100L, 101L, 102L, 103L, 104L, 105L);
    assertThat(
            sql("DESCRIBE HISTORY $t")
                .where("version = 2")
                .selectExpr("operationMetrics.numDeletedRows")
                .first()
                .getString(0))
        .isEqualTo("10");

    sql("REPLACE TABLE $t AS SELECT 1L AS id, 1 AS day");
    assertThat(ids(load())).containsExactly(1L);
    assertThat(failureOf("SHOW PARTITIONS $t")).contains("no partitions");
  }

  @Test
  void jobsThatReplaceDifferentDaysBothLand() {
    writer(DAYS).partitionBy("day").save(path());
    defineRival(() -> overwriteDynamically("SELECT 100L AS id, 0 AS day"));
    overwriteDynamically("SELECT rival(101L) AS id, 1 AS day");
    defineRival(() -> overwriteDynamically("SELECT 102L AS id, 2 AS day"));
    writer("SELECT rival(103L) AS id, 3 AS day")
        .mode("overwrite")
        .option("replaceWhere", "day = 3")
        .save(path());
    assertThat(
            race(
                4,
                job ->
                    overwriteDynamically(
                        "SELECT %dL AS id, %d AS day".formatted(104 + job, 2 + job))))
        .containsOnlyNulls();
    assertThat(ids(load())).containsExactly(100L, 101L, 104L, 105L, 106L, 107L);

    for (int day : List.of(0, 9)) {
      defineRival(() -> append("SELECT -1L AS id, %d AS day".formatted(day)));
      assertThat(
              messages(
                  catchThrowable(
                      () ->
                          overwriteDynamically(
                              "SELECT rival(-2L) AS id, %d AS day".formatted(day)))))
          .contains("Conflict");
    }
    assertThat(ids(load().where("id < 0"))).containsExactly(-1L, -1L);
  }

  @Test
  void fragmentsOfOtherClientsAreAlwaysRead() {
    writer("SELECT id, int(id) AS day FROM range(0, 3, 1, 1)").partitionBy("day").save(path());
    // It gets the day 7 under the same address.
    new OtherClient(path())
        .updateInPlace(0, writer("SELECT 0L AS id, 7 AS day"), /* asMerge= */ false);
    new OtherClient(path())
        .append(writer("SELECT id, int(id % 2) + 1 AS day FROM range(10, 14, 1, 1)"));

    assertThat(ids(load().where("day = 7"))).containsExactly(0L);
    assertThat(ids(load().where("day = 1"))).containsExactly(1L, 10L, 12L);
    assertThat(text(sql("SHOW PARTITIONS $t"))).containsExactly("{day=1}", "{day=2}", "{day=7}");
    overwriteDynamically("SELECT 20L AS id, 1 AS day");
    assertThat(ids(load())).containsExactly(0L, 2L, 11L, 13L, 20L);
    sql("OPTIMIZE $t");
    assertThat(fragmentsRead(load().where("day = 7"))).isEqualTo(1);
  }

  @Test
  void optimizeSortsWithinTheChosenPartitions() {
    writer("SELECT -id AS id, int(id % 4) AS day FROM range(0, 40, 1, 2)")
        .partitionBy("day")
        .save(path());
    assertThat(text(sql("OPTIMIZE $t WHERE day >= 2 ZORDER BY id")))
        .containsExactly("{4, 2, 4, 2}");
    assertOneValueEach("day");
    assertSameRows(load().where("day = 3"), load().where("day = 3").sort("id"));
    assertThat(fragmentsRead(load().where("day = 0"))).isEqualTo(2);
    sql("ALTER TABLE $t CREATE BRANCH b");
    sql("VACUUM $t RETAIN 0 HOURS");
    assertThat(Path.of(path(), "_partitions").toFile().list()).hasSize(6);
    assertThat(fragmentsRead(sql("SELECT * FROM $t.branch_b WHERE day = 3"))).isEqualTo(1);
  }

  @Test
  void aTableOfTheSessionCatalogHasPartitionsToo() {
    sql(
        "CREATE TABLE daily (day INT, id BIGINT) USING lance PARTITIONED BY (day) LOCATION '"
            + path()
            + "'");
    sql("INSERT INTO daily VALUES (1, 1), (2, 2)");
    spark.conf().set("spark.sql.sources.partitionOverwriteMode", "dynamic");
    sql("INSERT OVERWRITE daily VALUES (2, 20)");
    assertThat(text(sql("SELECT * FROM daily"))).containsExactly("{1, 1}", "{2, 20}");
    assertThat(text(sql("SHOW PARTITIONS daily"))).containsExactly("{day=1}", "{day=2}");
    sql("DROP TABLE daily");
  }

  @Test
  void whatWouldBreakThemIsRefused() {
    assertThat(failureOf("CREATE TABLE $t (x DOUBLE, y INT) PARTITIONED BY (x)"))
        .contains("'x' is double");
    assertThat(failureOf("CREATE TABLE $t (x INT) PARTITIONED BY (bucket(4, x))"))
        .contains("bucket(4, x)");
    assertThat(failureOf("CREATE TABLE $t (x INT) PARTITIONED BY (days(x))"))
        .contains("dates or timestamps");
    assertThatThrownBy(() -> writer(DAYS).partitionBy("dya").save(path()))
        .hasMessageContaining("dya");
    append(DAYS);
    assertThatThrownBy(() -> overwriteDynamically(DAYS)).hasMessageContaining("has no partitions");
    assertThatThrownBy(() -> writer(DAYS).partitionBy("day").mode("append").save(path()))
        .hasMessageContaining("has no partitions");

    writer(DAYS).partitionBy("day").mode("overwrite").save(path());
    assertThatThrownBy(
            () ->
                writer(DAYS)
                    .partitionBy("id")
                    .mode("overwrite")
                    .option("partitionOverwriteMode", "dynamic")
                    .save(path()))
        .hasMessageContaining("partitioned by [day]");
    assertThat(failureOf("ALTER TABLE $t ALTER COLUMN day TYPE BIGINT"))
        .containsIgnoringCase("partition");
    assertThat(failureOf("ALTER TABLE $t DROP COLUMN day")).contains("partitions");
    assertThatThrownBy(() -> table().updateColumns(load().selectExpr("_rowaddr", "1 AS day")))
        .hasMessageContaining("Use UPDATE");
    assertThat(latestVersion()).isEqualTo(2);
  }
}
