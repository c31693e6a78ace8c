package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tensorlane.api.LanceTable;
import io.tensorlane.connector.lance.LanceCatalog;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;

/** What works on a local path, for each kind of storage to repeat. */
abstract class RemoteTableTests extends LanceTestBase {
  @Override
  protected long latestVersion() {
    return table().version();
  }

  @Test
  void writesInEveryModeAndTravelsInTime() {
    writer("SELECT id, string(id) AS text FROM range(0, 100, 1, 3)").save(path());
    append("SELECT id FROM range(100, 150)");
    String between = Instant.now().toString();
    writer("SELECT -1L AS id").mode(SaveMode.Ignore).save(path());
    assertThatThrownBy(() -> writer("SELECT -1L AS id").save(path()))
        .hasMessageContaining("already exists");
    writer(load().where("id < 10").selectExpr("id", "array(id) AS list"))
        .mode(SaveMode.Overwrite)
        .save(path());

    assertThat(ids(load())).isEqualTo(range(10));
    assertThat(ids(reader().option("version", 1).load(path()).where("text < '2'"))).hasSize(12);
    assertThat(ids(reader().option("timestampAsOf", between).load(path()))).isEqualTo(range(150));
    assertThatThrownBy(() -> reader().option("version", 9).load(path()))
        .hasMessageContaining("has no version 9");
  }

  @Test
  void aFileOfSeveralUploadedPartsComesBackWhole() {
    Dataset<Row> rows = noise(24);
    writer(rows).save(path());
    assertThat(text(load().selectExpr("id", "md5(noise)")))
        .isEqualTo(text(rows.selectExpr("id", "md5(noise)")));
  }

  /** Rows of a megabyte that does not compress, in one partition. */
  Dataset<Row> noise(int rows) {
    UDF1<Long, byte[]> megabyte =
        seed -> {
          byte[] bytes = new byte[1 << 20];
          new Random(seed).nextBytes(bytes);
          return bytes;
        };
    spark.udf().register("megabyte", megabyte, DataTypes.BinaryType);
    return spark.range(0, rows, 1, 1).selectExpr("id", "megabyte(id) AS noise");
  }

  @Test
  void whatLanceWouldMisreadIsStoredInOtherPages() {
    Dataset<Row> rows =
        spark
            .range(0, 90, 1, 1)
            .selectExpr("array(id) AS list", EncodingFaultsTest.nullStructsAndLists(1000), "id");
    writer(rows).option("max_rows_per_file", 50).save(path());
    assertSameRows(load(), rows);

    writer(rows).option("max_bytes_per_file", "12k").mode("overwrite").save(path());
    assertSameRows(load(), rows);
    assertThat(load().select("_fragid").distinct().count()).isGreaterThan(1);
  }

  @Test
  void racingAppendsAllLand() {
    assertThat(
            race(
                6,
                writer ->
                    IntStream.range(0, 2)
                        .forEach(turn -> append("SELECT " + (writer * 2 + turn) + "L AS id"))))
        .containsOnlyNulls();
    assertThat(ids(load())).isEqualTo(range(12));
    assertThat(latestVersion()).isEqualTo(12);
  }

  @Test
  void oneOfRacingCreatesWins() {
    List<Throwable> failures =
        race(4, writer -> writer("SELECT " + writer + "L AS id").save(path()));
    assertThat(failures)
        .filteredOn(Objects::nonNull)
        .hasSize(3)
        .allMatch(failure -> messages(failure).contains("already exists"));
    assertThat(ids(load())).containsExactly((long) failures.indexOf(null));
  }

  @Test
  void indexesAndSearchesThroughSql() {
    storage().forEach((key, value) -> spark.conf().set("spark.sql.catalog.lance." + key, value));
    writer("SELECT id, array(float(id), 0f) AS v FROM range(600)")
        .option("vectorColumns", "v:2")
        .save(path());
    table().createIndex("v", "IVF_FLAT");
    table().createIndex("id", "BTREE");
    spark.sql("INSERT INTO " + name() + " VALUES (600, array(7.1, 0))");

    assertThat(ids(spark.sql("SELECT id FROM " + name() + " WHERE id > 598")))
        .containsExactly(599L, 600L);
    Dataset<Row> found =
        spark.sql(
            "SELECT * FROM vector_search('"
                + path()
                + "', 'v', array(7.2, 0), 3, filter => 'id > 7')");
    assertThat(plan(found)).contains("indexed");
    assertThat(ids(found)).containsExactly(8L, 9L, 600L);
  }

  @Test
  void keepsBlobsAndSegmentsOfIndexes() {
    Dataset<Row> rows =
        spark
            .range(0, 300, 1, 3)
            .selectExpr(
                "id",
                "binary(repeat('x', int(id))) AS video",
                "concat('w', id) AS text",
                "array(float(id), 0F) AS Emb");
    writer(rows).option("blobColumns", "video").option("vectorColumns", "emb:2").save(path());
    Map.of("text", "INVERTED", "Emb", "IVF_PQ", "id", "ZONEMAP")
        .forEach((column, type) -> table().createIndex(column, type, Map.of("num_segments", 2)));
    table().updateColumns(rows.where("id < 100").select("id", "Emb"), Map.of("key", "id"));
    assertThat(table().refreshIndex("Emb_idx").first().getLong(0)).isPositive();

    assertSameRows(load(), rows);
    assertSameRows(table().search("w250").drop("_score"), rows.where("id = 250"));
    assertSameRows(
        table().vectorSearch("emb").numResults(1).nearestTo(new float[] {7, 0}).drop("_distance"),
        load().where("id = 7"));
    assertThat(table().indexes().where("size_bytes > 0 AND num_unindexed_rows = 0").count())
        .isEqualTo(3);
  }

  @Test
  void aCatalogKeepsATableThroughItsWholeLife() throws Exception {
    spark.conf().set("spark.sql.catalog.store", LanceCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.store.root", path());
    storage().forEach((key, value) -> spark.conf().set("spark.sql.catalog.store." + key, value));
    assertThat(sql("SHOW TABLES IN store").count()).isZero();
    sql("CREATE TABLE store.Items AS SELECT id, id AS label FROM range(0, 30, 1, 3)");
    sql("CREATE TABLE store.Items2 (id INT)");
    sql("DELETE FROM store.items WHERE id > 24");
    sql("UPDATE store.items SET label = 0 WHERE id < 5");
    sql("ALTER TABLE store.items RENAME COLUMN label TO y");
    LanceTable items = LanceTable.forName(spark, "store.items");
    items.addColumns(items.toDF().selectExpr("_rowaddr", "id + y AS z"));
    items.createTag("first", 1);
    assertThat(items.optimize().first().getLong(0)).isEqualTo(4);
    assertThat(items.vacuum(Map.of("retain_hours", 0)).first().getLong(0)).isEqualTo(4);

    assertThat(text(sql("SELECT count(*), sum(y), sum(z) FROM store.items")))
        .containsExactly("{25, 290, 590}");
    assertThat(ids(sql("SELECT * FROM store.items VERSION AS OF 'first'"))).isEqualTo(range(30));
    assertThat(text(sql("SHOW TABLES IN store").select("tableName")))
        .containsExactly("{Items}", "{Items2}");
    sql("DROP TABLE store.items");
    assertThat(text(sql("SHOW TABLES IN store").select("tableName"))).containsExactly("{Items2}");
  }

  @Test
  void keepsNamespacesPartitionsAndBranches() {
    spark.conf().set("spark.sql.catalog.store", LanceCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.store.root", path());
    storage().forEach((key, value) -> spark.conf().set("spark.sql.catalog.store." + key, value));
    sql("CREATE NAMESPACE store.db");
    String rows =
        "SELECT id, id %% 3 AS day, binary(string(id)) AS clip, string(id) AS text FROM range(%d, %d, 1, 1)";
    sql(
        "CREATE TABLE store.db.items PARTITIONED BY (day) TBLPROPERTIES ('clip.lance.encoding' = 'blob') AS "
            + rows.formatted(0, 9));
    sql("ALTER TABLE store.db.items CREATE INDEX i USING btree (id)");
    sql("ALTER TABLE store.db.items CREATE BRANCH dev");
    sql(
        "INSERT OVERWRITE store.db.items.branch_dev PARTITION (day = 0) SELECT 9, binary('9'), '9'");
    sql("DELETE FROM store.db.items.branch_dev WHERE id = 1");
    sql("ALTER TABLE store.db.items.branch_dev CREATE INDEX n USING ngram (text)");
    sql("INSERT OVERWRITE store.db.items " + rows.formatted(20, 22));
    sql("INSERT OVERWRITE store.db.items " + rows.formatted(30, 32));
    Row counted = sql("VACUUM store.db.items RETAIN 0 HOURS DRY RUN").first();
    assertThat(sql("VACUUM store.db.items RETAIN 0 HOURS").first()).isEqualTo(counted);

    assertThat(counted.<Long>getAs("data_files_removed")).isEqualTo(2);
    assertThat(
            text(
                sql(
                    "SELECT id, string(clip) FROM store.db.items.branch_dev WHERE id IN (1, 2, 3, 9) ORDER BY id")))
        .containsExactly("{2, 2}", "{9, 9}");
    assertThat(text(sql("SHOW PARTITIONS store.db.items"))).containsExactly("{day=0}", "{day=1}");
    assertThat(
            text(
                sql("DESCRIBE HISTORY store.db.items LIMIT 1")
                    .selectExpr("operationMetrics.numOutputRows")))
        .containsExactly("{2}");
    sql("ALTER TABLE store.db.items DROP BRANCH dev");
    sql("DROP NAMESPACE store.db CASCADE");
    assertThat(sql("SHOW NAMESPACES IN store").count()).isZero();
  }
}
