package io.tensorlane.tfrecord;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("smoke")
class SqlTest extends SparkTestBase {
  @AfterEach
  void dropTable() {
    spark.sql("DROP TABLE IF EXISTS t");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"tfrecord", "tfrecords", "io.tensorlane.connector.tfrecord.TfRecordSource"})
  void everyNameOfTheFormatWorksEverywhere(String format) {
    spark.range(2).write().format(format).mode(SaveMode.Append).save(folder.toString());
    spark.sql("CREATE TABLE t USING %s LOCATION '%s'".formatted(format, folder));
    spark.sql("INSERT INTO t VALUES (2)");

    assertThat(ids(spark.table("t"))).isEqualTo(range(3));
    assertThat(ids(spark.read().format(format).load(folder.toString()))).isEqualTo(range(3));
    assertThat(ids(spark.sql("SELECT * FROM `%s`.`%s`".formatted(format, folder))))
        .isEqualTo(range(3));
  }

  @Test
  void aPartitionedTableTakesInsertsAndOverwrites() throws IOException {
    spark.sql(
        """
        CREATE TABLE t (id int, tag varchar(3), steps array<array<float>>, p string) USING tfrecord PARTITIONED BY (p)
        OPTIONS (recordType 'SequenceExample', compression 'gzip') LOCATION '%s'\
        """
            .formatted(folder));
    spark.sql("INSERT INTO t VALUES (1, 'x', array(array(1.5)), 'a'), (2, NULL, NULL, 'b')");
    spark.sql("INSERT OVERWRITE t PARTITION (p = 'b') SELECT 3, 'x', array()");

    assertThat(json(spark.table("t").sort("id")))
        .containsExactly(
            "{'id':1,'tag':'x','steps':[[1.5]],'p':'a'}", "{'id':3,'tag':'x','steps':[],'p':'b'}");
    assertThat(dataFiles(folder))
        .hasSize(2)
        .allMatch(file -> file.toString().endsWith(".tfrecord.gz"));
  }

  @Test
  void aManagedTableIsMadeFromAQuery() {
    spark.sql("CREATE TABLE t USING tfrecord AS SELECT id FROM range(2)");
    writer(spark.range(2, 4).toDF()).mode(SaveMode.Append).saveAsTable("t");

    assertThat(ids(spark.table("t"))).isEqualTo(range(4));
  }

  @Test
  void aTableMayBeOverwrittenFromAViewOfItsOwnFiles() {
    spark.sql(
        "CREATE TABLE t (id bigint, p int) USING tfrecord PARTITIONED BY (p) LOCATION '%s'"
            .formatted(folder));
    spark.sql("INSERT INTO t VALUES (0, 1)");
    load().createOrReplaceTempView("loaded");

    spark.sql("INSERT OVERWRITE t PARTITION (p = 1) SELECT id + 1 FROM loaded");
    assertThat(ids(spark.table("t"))).containsExactly(1L);
  }

  @Test
  void aViewOfALoadTakesInserts() {
    append("SELECT 0L id");
    load().createOrReplaceTempView("loaded");
    spark.sql("INSERT INTO loaded VALUES (1)");

    assertThat(ids(load())).isEqualTo(range(2));
  }

  @Test
  void aTableThatCouldNeverBeUsedIsNotCreated() {
    assertThatThrownBy(() -> spark.sql("CREATE TABLE t (m array<struct<>>) USING tfrecord"))
        .hasMessageContainingAll("`m`", "ARRAY");
    assertThat(spark.catalog().tableExists("t")).isFalse();
  }
}
