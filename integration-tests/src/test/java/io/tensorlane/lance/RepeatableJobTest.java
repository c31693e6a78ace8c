package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.api.LanceTable;
import java.io.IOException;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class RepeatableJobTest extends LanceTestBase {
  private DataFrameWriter<Row> once(String query, String application, long version) {
    return writer(query)
        .option("txnAppId", application)
        .option("txnVersion", version)
        .mode("append");
  }

  private Dataset<Row> appended(long first, long last) {
    return reader().option("startingVersion", first).option("endingVersion", last).load(path());
  }

  @Test
  void aWriteLandsOnceForEachVersionOfAnApplication() {
    for (int run = 0; run < 2; run++) {
      once("SELECT 0L AS id", "a/../b", 0).save(path());
      once("SELECT 1L AS id", "a/../b", 5).saveAsTable(name());
      once("SELECT 2L AS id", "other", 1).save(path());
      once("SELECT -1L AS id", "a/../b", 4).save(path());
      once("SELECT 3L AS id", "other", 2)
          .mode("overwrite")
          .option("replaceWhere", "id >= 2")
          .save(path());
      append("SELECT %dL AS id".formatted(10 + run));
      sql("OPTIMIZE $t");
      sql("VACUUM $t RETAIN 0 HOURS");
    }
    assertThat(ids(load())).containsExactly(0L, 1L, 3L, 10L, 11L);

    once("SELECT 7L AS id", "other", 3).mode("overwrite").save(path());
    once("SELECT -1L AS id", "a/../b", 5).save(path());
    once("SELECT -1L AS id", "other", 3).mode("overwrite").saveAsTable(name());
    assertThat(ids(load())).containsExactly(7L);
    assertThatThrownBy(
            () -> writer("SELECT 1L AS id").option("txnAppId", "a").mode("append").save(path()))
        .hasMessageContaining("txnVersion");
  }

  @Test
  void runsAtTheSameTimeLandOnceAndLeaveNoFile() throws IOException {
    for (int version = 0; version < 3; version++) {
      int own = version;
      assertThat(race(4, run -> once("SELECT %dL AS id".formatted(own), "job", own).save(path())))
          .containsOnlyNulls();
    }
    assertThat(ids(load())).isEqualTo(range(3));
    assertThat(dataFiles()).hasSize(3);
  }

  @Test
  void aRestoreLetsTheWritesAfterItLandAgain() {
    append("SELECT 0L AS id");
    once("SELECT 1L AS id", "job", 1).save(path());
    table().restore(1);
    once("SELECT 1L AS id", "job", 1).save(path());
    assertThat(ids(load())).isEqualTo(range(2));
  }

  @Test
  void aBatchReadsTheRowsAppendedBetweenTwoVersions() {
    range(3).forEach(id -> append("SELECT %dL AS id".formatted(id)));
    sql("OPTIMIZE $t");
    once("SELECT 3L AS id, 'x' AS more", "job", 1).option("mergeSchema", true).save(path());
    sql("DELETE FROM $t WHERE id = 1");
    append("SELECT 4L AS id");

    assertThat(ids(appended(1, 2))).containsExactly(0L, 1L);
    assertThat(text(appended(2, 5))).containsExactly("{1, null}", "{2, null}", "{3, x}");
    assertThat(appended(2, 5).count()).isEqualTo(3);
    assertThat(text(appended(2, 5).where("id > 1").select("more")))
        .containsExactly("{null}", "{x}");
    assertThat(ids(spark.read().option("startingVersion", 7).table(name()))).containsExactly(4L);
    assertThat(ids(reader().option("startingVersion", 8).load(path()))).isEmpty();
    assertThat(
            ids(
                reader()
                    .option("startingVersion", 5)
                    .option("skipChangeCommits", true)
                    .load(path())))
        .containsExactly(3L, 4L);

    assertThatThrownBy(() -> appended(5, 7).count())
        .hasMessageContaining("version 6 changed others (DELETE)");
    assertThatThrownBy(() -> appended(5, 9).count()).hasMessageContaining("The latest is 7");
    assertThatThrownBy(() -> reader().option("endingVersion", 2).load(path()).count())
        .hasMessageContaining("startingVersion");
    appended(2, 3).createOrReplaceTempView("part");
    assertThatThrownBy(() -> LanceTable.forName(spark, "part"))
        .hasMessageContaining("whole version");
  }

  @Test
  void aColumnThatTookANameHasNotItsValues() {
    append("SELECT 1L AS id, 'old' AS x, 'kept' AS y, 5 AS n");
    sql("ALTER TABLE $t DROP COLUMN x");
    sql("ALTER TABLE $t ALTER COLUMN n TYPE BIGINT");
    sql("ALTER TABLE $t ADD COLUMN x STRING");
    append("SELECT 2L AS id, 'new' AS x");
    assertThat(text(appended(1, latestVersion())))
        .containsExactly("{1, kept, 5, null}", "{2, null, null, new}");

    sql("ALTER TABLE $t DROP COLUMN x");
    sql("ALTER TABLE $t RENAME COLUMN y TO x");
    assertThat(messages(catchThrowable(() -> appended(1, 1).collectAsList())))
        .contains("'x'", "renamed");
  }

  @Test
  void aFieldThatWasAddedLaterIsNull() {
    append(
        "SELECT if(id = 0, null, named_struct('u', id)) AS s, array(named_struct('u', id), null) AS a, map(id, named_struct('u', 'x')) AS m FROM range(0, 2, 1, 1)");
    sql("ALTER TABLE $t ADD COLUMNS (s.w INT, a.element.w INT, m.value.w INT)");
    assertThat(text(appended(1, latestVersion())))
        .containsExactly(
            "{null, [{0, null}, null], {0 -> {x, null}}}",
            "{{1, null}, [{1, null}, null], {1 -> {x, null}}}");
    assertThat(text(appended(1, 1).selectExpr("s.w", "s IS NULL", "a.w")))
        .containsExactly("{null, true, [null, null]}", "{null, false, [null, null]}");
  }
}
