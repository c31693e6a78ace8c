package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.connector.lance.LanceSessionCatalog;
import java.util.List;
import org.apache.spark.sql.DataFrameWriterV2;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A job from Delta, with our session catalog in place of Delta's and {@code lance} for {@code
 * delta}.
 */
@Tag("smoke")
class DeltaJobTest extends LanceTestBase {
  @BeforeEach
  void setCatalog() {
    spark.conf().set("spark.sql.catalog.spark_catalog", LanceSessionCatalog.class.getName());
  }

  @AfterEach
  void dropTables() {
    List.of("events", "plain").forEach(table -> sql("DROP TABLE IF EXISTS " + table));
  }

  @Test
  void aDailyJobRuns() {
    String day = "SELECT id, DATE '2026-01-0%d' AS day FROM range(%d, %d)";
    writer(day.formatted(1, 0, 3)).partitionBy("day").saveAsTable("events");
    for (int run = 0; run < 2; run++) {
      writer(day.formatted(2, 3, 6))
          .partitionBy("day")
          .mode("append")
          .option("txnAppId", "daily")
          .option("txnVersion", 2)
          .saveAsTable("events");
    }
    writer(day.formatted(1, 10, 12))
        .mode("overwrite")
        .option("partitionOverwriteMode", "dynamic")
        .saveAsTable("events");
    writer(day.formatted(3, 20, 22))
        .mode("overwrite")
        .option("replaceWhere", "day = '2026-01-03'")
        .saveAsTable("events");
    writer(spark.sql(day.formatted(3, 22, 23)).withColumn("label", functions.lit(1)))
        .mode("append")
        .option("mergeSchema", true)
        .saveAsTable("events");
    sql(
        "MERGE INTO events e USING (SELECT 3L AS id, 7 AS label) s ON e.id = s.id WHEN MATCHED THEN UPDATE SET label = s.label");
    sql("DELETE FROM events WHERE id = 4");
    sql("ALTER TABLE events ALTER COLUMN label TYPE BIGINT");
    sql("OPTIMIZE events WHERE day >= DATE '2026-01-02' ZORDER BY (id)");
    sql("VACUUM events RETAIN 168 HOURS");

    assertThat(text(sql("SELECT id, day(day), label FROM events ORDER BY id")))
        .containsExactly(
            "{3, 2, 7}",
            "{5, 2, null}",
            "{10, 1, null}",
            "{11, 1, null}",
            "{20, 3, null}",
            "{21, 3, null}",
            "{22, 3, 1}");
    assertThat(sql("SHOW PARTITIONS events").count()).isEqualTo(3);
    assertThat(ids(sql("SELECT * FROM events VERSION AS OF 2"))).isEqualTo(range(6));
    assertThat(sql("DESCRIBE HISTORY events").where("operation = 'MERGE'").count()).isEqualTo(1);
    sql("RESTORE TABLE events TO VERSION AS OF 1");
    assertThat(text(sql("SELECT * FROM events WHERE id = 1"))).containsExactly("{1, 2026-01-01}");
  }

  @Test
  void itsTablesHaveBranchesAndOthersStayAsTheyAre() {
    sql("CREATE TABLE events USING lance AS SELECT 1L AS id");
    sql("ALTER TABLE events CREATE BRANCH dev");
    sql("INSERT INTO events.branch_dev VALUES (2)");
    spark.range(3, 4).write().saveAsTable("plain");
    sql("INSERT INTO plain VALUES (4)");
    assertThat(
            ids(
                sql(
                    "SELECT * FROM default.events.branch_dev UNION ALL SELECT * FROM events UNION ALL SELECT * FROM plain")))
        .containsExactly(1L, 1L, 2L, 3L, 4L);
  }

  @Test
  void aBranchTakesSchemaChangesAndKeepsItsTableInPlace() {
    sql("CREATE TABLE events USING lance AS SELECT 1 AS id");
    sql("ALTER TABLE events CREATE BRANCH dev");
    sql("ALTER TABLE events.branch_dev ADD COLUMN label INT");
    sql("ALTER TABLE default.events.branch_dev ALTER COLUMN id TYPE BIGINT");
    assertThat(failureOf("ALTER TABLE events RENAME TO plain")).contains("break its branches");
    assertThat(text(sql("SELECT * FROM events.branch_dev"))).containsExactly("{1, null}");

    sql("CREATE OR REPLACE TABLE events.branch_dev USING lance AS SELECT 'other' AS text");
    assertThat(text(sql("SELECT * FROM events.branch_dev"))).containsExactly("{other}");
    sql("ALTER TABLE events DROP BRANCH dev");
    sql("ALTER TABLE events RENAME TO plain");
    assertThat(text(sql("SELECT * FROM plain"))).containsExactly("{1}");
  }

  @Test
  void anOverwriteOfSomeRowsBringsColumns() throws Exception {
    sql("CREATE TABLE events USING lance AS SELECT id FROM range(2)");
    append("SELECT id FROM range(2)");
    for (String table : List.of("events", name())) {
      DataFrameWriterV2<Row> write = sql("SELECT 1L AS id, 7 AS label").writeTo(table);
      write.option("mergeSchema", true);
      write.overwrite(functions.expr("id = 1"));
      assertThat(text(spark.table(table).sort("id"))).containsExactly("{0, null}", "{1, 7}");
    }
  }
}
