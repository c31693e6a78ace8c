package io.tensorlane.tfrecord;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Filters that the scan tries before it decodes the rest of a record. */
@Tag("smoke")
class EarlyFilterTest extends SparkTestBase {
  private static final String ROWS =
      """
      SELECT id, IF(id % 5 = 0, NULL, int(id % 7)) AS n,
        element_at(array(float('nan'), -0f, 0f, 0.01f, NULL, 2f), int(id % 6) + 1) AS f,
        element_at(array('a', 'ab', '', string(X'FF'), '\ufffd', NULL, 'B'), int(id % 7) + 1) AS s,
        named_struct('x', id % 3) AS inner, array(id) AS list, int(id % 2) AS part
      FROM range(0, 210, 1, 1)""";

  @Test
  void givesTheRowsThatSparkAloneGives() {
    Dataset<Row> rows = spark.sql(ROWS);
    writer(rows).partitionBy("part").mode(SaveMode.Append).save(folder.toString());
    for (String condition :
        List.of(
            "n = 3",
            "NOT n = 3",
            "n <=> NULL OR f > 1",
            "n NOT IN (1, 2)",
            "id IN (1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, NULL)",
            "f = 0",
            "f <= 0.01",
            "f = float('nan')",
            "s = string(X'FF')",
            "s LIKE 'a%' AND n < id",
            "s IS NULL AND part = 1",
            "n = 1 OR part = 1",
            "n > 0 AND 6 / n > 2",
            "inner.x = 1 AND list[0] > n")) {
      assertThat(json(load(rows.schema().toDDL()).where(condition)))
          .as(condition)
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(json(rows.where(condition)));
    }
  }

  @Test
  void aColumnMayHaveAnotherQualifierInEachFilter() {
    append("SELECT id, id % 2 AS odd, id AS a, id AS b FROM range(0, 1000, 1, 1)");

    assertThat(json(load().where("id < 500").alias("t").where("t.id >= 10"))).hasSize(490);
    assertThat(json(load().where("id < 500").alias("t").where("id >= 10 AND odd = 1")))
        .hasSize(245);
  }

  @Test
  void leavesTheOtherFeaturesOfARejectedRecordUndecoded() {
    append("SELECT id, IF(id = 1, array(7L), array(1L, 2L)) AS one FROM range(3)");
    Dataset<Row> rows = load("id bigint, one bigint");

    assertThat(json(rows.where("id = 1"))).containsExactly("{'id':1,'one':7}");
    assertThat(scanMetrics(rows.where("id = 1"))).containsEntry("recordsRead", 3L);
    assertThat(messages(catchThrowable(rows.where("id = 2")::collectAsList)))
        .contains("feature 'one'", "2 values");
  }

  @Test
  void scansThatDifferOnlyInTheirFiltersAreNotShared() {
    append("SELECT id, id * 2 AS twice FROM range(3)");
    Dataset<Row> rows = load();

    assertThat(runScan(rows.where("id = 1")).sameResult(runScan(rows.where("id = 2")))).isFalse();
    assertThat(runScan(rows.where("id = 1")).sameResult(runScan(rows.where("id = 1")))).isTrue();
  }
}
