package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tensorlane.api.LanceTable;
import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.support.Python;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("smoke")
class BlobTest extends LanceTestBase {
  /** Empty and null values come first, and some are large enough for files of their own. */
  private static final String VIDEO =
      "CASE id % 5 WHEN 0 THEN X'' WHEN 1 THEN null ELSE binary(repeat(string(id), if(id = 7, 100000, int(id)))) END";

  private Dataset<Row> rows(int from, int to) {
    return spark.range(from, to, 1, 1).selectExpr("id", VIDEO + " AS video");
  }

  private void assertHolds(Dataset<Row> expected) {
    assertSameRows(load().sort("id"), expected.sort("id"));
    assertSameRows(
        load().selectExpr("id", "length(video)", "video IS NULL").sort("id"),
        expected.selectExpr("id", "length(video)", "video IS NULL").sort("id"));
  }

  private boolean holdsBlobs(String path) {
    return new OtherClient(path)
        .get(table -> FieldKeys.isBlob(table.getSchema().findField("video")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1", "2.2", "structs"})
  void nullAndEmptyValuesSurviveEveryChange(String format) throws Exception {
    DataFrameWriter<Row> first = writer(rows(0, 20)).option("max_rows_per_file", 5).mode("append");
    if (format.equals("structs")) {
      new OtherClient(path()).createWithBlobStructs();
    } else {
      first.option("blobColumns", "video").option("file_format_version", format);
    }
    first.save(path());
    for (int id : List.of(20, 21)) {
      writer(rows(id, id + 1)).mode("append").save(path());
    }
    assertHolds(rows(0, 22));

    sql("DELETE FROM $t WHERE id = 3");
    sql("UPDATE $t SET id = id + 100 WHERE id BETWEEN 5 AND 8");
    sql("UPDATE $t SET id = id - 100 WHERE id > 99 AND (video IS NULL OR length(video) >= 0)");
    rows(18, 27).createOrReplaceTempView("more");
    sql(
        "MERGE INTO $t t USING more s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
    table().updateColumns(rows(10, 13), Map.of("key", "id"));
    assertHolds(rows(0, 27).where("id <> 3"));

    table().optimize();
    table().vacuum(Map.of("retain_hours", 0));
    assertHolds(rows(0, 27).where("id <> 3"));
    assertSameRows(
        load().where("id % 10 = 7 AND id < 20").sort("id"), rows(0, 20).where("id % 10 = 7"));
    assertThat(holdsBlobs(path())).isTrue();

    String copy = folder.resolve("copy.lance").toString();
    spark
        .readStream()
        .format("lance")
        .load(path())
        .writeStream()
        .format("lance")
        .trigger(Trigger.AvailableNow())
        .option("checkpointLocation", copy + "-checkpoint")
        .start(copy)
        .awaitTermination();
    assertSameRows(reader().load(copy).sort("id"), load().sort("id"));
    assertThat(holdsBlobs(copy)).isTrue();
  }

  @Test
  void aPropertyMetadataOrAnOptionAsksForThem() {
    sql("CREATE TABLE $t (id BIGINT, clip BINARY) TBLPROPERTIES ('clip.lance.encoding' = 'blob')");
    sql("ALTER TABLE $t RENAME COLUMN clip TO video");
    assertThat(holdsBlobs(path())).isTrue();
    writer(rows(0, 5)).mode("overwrite").save(path());
    assertThat(holdsBlobs(path())).isTrue();

    Metadata blob = new MetadataBuilder().putString("lance-encoding:blob", "true").build();
    writer(rows(0, 5).withMetadata("video", blob)).save(path() + "2");
    assertThat(holdsBlobs(path() + "2")).isTrue();

    writer(load().selectExpr("struct(*) AS s")).save(path() + "4");
    assertSameRows(reader().load(path() + "4").select("s.*"), rows(0, 5));

    writer("SELECT id FROM range(5)").save(path() + "3");
    LanceTable.forPath(spark, path() + "3")
        .addColumns(rows(0, 5), Map.of("key", "id", "blobColumns", "video"));
    assertThat(holdsBlobs(path() + "3")).isTrue();
    assertSameRows(reader().load(path() + "3").sort("id"), rows(0, 5));
  }

  @Test
  void mistakesFailOnTheDriver() {
    assertThatThrownBy(() -> writer(rows(0, 5)).option("blobColumns", "id").save(path()))
        .hasMessageContaining("'id' cannot hold blobs");
    assertThatThrownBy(() -> writer(rows(0, 5)).option("blobColumns", "film").save(path()))
        .hasMessageContaining("no column 'film' to store as blobs");
    assertThat(failureOf("CREATE TABLE $t (b BINARY) TBLPROPERTIES ('b.lance.encoding' = 'blobs')"))
        .contains("cannot be 'blobs'");
    writer(rows(0, 5)).save(path());
    assertThatThrownBy(
            () -> writer(rows(0, 5)).option("blobColumns", "video").mode("append").save(path()))
        .hasMessageContaining("does not hold blobs");
    assertThat(latestVersion()).isEqualTo(1);
  }

  @Test
  void onlyTheBytesThatAQueryUsesAreRead() {
    spark.conf().set("spark.sql.files.minPartitionNum", 1);
    int each = 50_000;
    writer(
            "SELECT id, if(id = 3, null, binary(repeat('x', %d + int(id)))) AS video FROM range(0, 100, 1, 1)"
                .formatted(each))
        .option("blobColumns", "video")
        .save(path());

    Map<String, Integer> valuesRead =
        Map.of(
            "SELECT sum(length(video)), count(video) FROM $t", 0,
            "SELECT id FROM $t WHERE video IS NULL OR octet_length(video) > 50090 ORDER BY length(video)",
                0,
            "SELECT length(video) FROM $t JOIN range(5) USING (id) WHERE video IS NOT NULL", 0,
            "SELECT * FROM $t WHERE length(video) > 50097", 2,
            "SELECT * FROM $t ORDER BY length(video) DESC LIMIT 1", 1,
            "SELECT md5(video) FROM $t WHERE id % 50 = 1", 2,
            "SELECT count(DISTINCT video) FROM $t", 99);
    load().localCheckpoint().createOrReplaceTempView("plain");
    valuesRead.forEach(
        (query, values) -> {
          assertThat(bytesReadBy(sql(query)) / each).as(query).isEqualTo((long) values);
          assertThat(bytes(sql(query)))
              .containsExactlyInAnyOrderElementsOf(bytes(sql(query.replace("$t", "plain"))));
        });
  }

  @Test
  void aValueOfSeveralPiecesAndARepairedFileKeepTheirBytes() {
    Dataset<Row> rows =
        spark
            .range(0, 90, 1, 1)
            .selectExpr(
                "id",
                "binary(repeat(md5(string(id)), if(id = 4, 600000, 3))) AS video",
                EncodingFaultsTest.nullStructsAndLists(1000));
    writer(rows).option("blobColumns", "video").save(path());

    assertThat(text(load().withColumn("video", functions.md5(functions.col("video")))))
        .isEqualTo(text(rows.withColumn("video", functions.md5(functions.col("video")))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1", "2.2"})
  @EnabledIfSystemProperty(named = Python.PROPERTY, matches = ".+")
  void pythonAndSparkReadEachOthers(String format) throws Exception {
    Python.run(folder, "lance_peer.py", "write_blobs", path(), format);
    assertThat(text(load().selectExpr("concat('<', string(video), '>')")))
        .containsExactly("{<>}", "{null}", "{<a>}", "{<>}", "{null}", "{<bc>}");

    writer(load().where("video IS NOT NULL")).save(path() + "2");
    assertThat(Python.run(folder, "lance_peer.py", "blobs", path() + "2", "video"))
        .isEqualTo("[b'', b'a', b'', b'bc']");
  }
}
