package io.tensorlane.tfrecord;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs random writes, failing ones too, on a partitioned folder and on a copy in memory. */
@Tag("slow")
class FolderModelTest extends SparkTestBase {
  private static final int STEPS = 20;

  /** A read finds its type only in the schemas that the writes have left. */
  private static final String NESTED = "map(id % 2 = 0, array(0L, id)) AS nested";

  /** Each id's day. */
  private final Map<Long, Long> model = new TreeMap<>();

  private final List<String> done = new ArrayList<>();

  static IntStream seeds() {
    int first = Integer.getInteger("tensorlane.firstSeed", 0);
    return IntStream.range(first, first + Integer.getInteger("tensorlane.histories", 1));
  }

  @AfterEach
  void forget() {
    spark.catalog().clearCache();
    spark.sql("DROP TABLE IF EXISTS modelled");
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theFolderMatchesTheModel(int seed) {
    Random random = new Random(seed);
    writer(spark.range(6).selectExpr("id", NESTED, "int(id % 3) AS day"))
        .partitionBy("day")
        .mode("append")
        .save(folder.toString());
    LongStream.range(0, 6).forEach(id -> model.put(id, id % 3));
    spark.sql(
        "CREATE TABLE modelled (id BIGINT, nested MAP<BOOLEAN, ARRAY<BIGINT>>, day INT) USING tfrecord PARTITIONED BY (day) LOCATION '%s'"
            .formatted(folder));
    load().createOrReplaceTempView("loaded");
    if (seed % 2 == 0) {
      spark.sql("CACHE TABLE loaded");
    }
    for (int step = 0; step < STEPS; step++) {
      spark.catalog().recoverPartitions("modelled");
      step(random, 10L * (step + 1));
      spark.sql("REFRESH TABLE loaded");
      for (Dataset<Row> read : List.of(load(), spark.table("loaded"))) {
        assertThat(
                read.selectExpr("concat(nested[id % 2 = 0][1], '=', day)")
                    .as(Encoders.STRING())
                    .collectAsList())
            .as("%s", done)
            .containsExactlyInAnyOrderElementsOf(
                model.entrySet().stream().map(Object::toString).toList());
      }
    }
  }

  /** Writes some of the rows that there are, and a new one for each day. */
  private void step(Random random, long firstId) {
    int way = random.nextInt(6);
    long day = random.nextInt(3);
    int rest = random.nextInt(4);
    boolean fails = random.nextInt(3) == 0;
    boolean onePartition = way >= 3;
    String codec = List.of("none", "gzip", "zlib").get(random.nextInt(3));
    done.add("way %d, day %d, without %d, fails %s, %s".formatted(way, day, rest, fails, codec));
    spark.conf().set("mapreduce.output.fileoutputformat.compress", true);
    spark.conf().set("mapreduce.output.fileoutputformat.compress.codec", codec);

    Dataset<Row> rows =
        load()
            .where("id % 4 <> " + rest)
            .union(
                spark
                    .range(firstId, firstId + 3, 1, 3)
                    .selectExpr("id", NESTED, "int(id % 3) AS day"))
            .where(onePartition ? "day = " + day : "true")
            .where(fails ? "id < %d OR raise_error('boom') IS NULL".formatted(firstId) : "true");
    rows.createOrReplaceTempView("given");
    DataFrameWriter<Row> whole = writer(rows).partitionBy("day").mode("overwrite");
    ThrowingCallable write =
        switch (way) {
          case 0 -> () -> whole.save(folder.toString());
          case 1 -> () -> spark.sql("INSERT OVERWRITE modelled SELECT * FROM given");
          case 2 -> () -> whole.option("path", folder.toString()).saveAsTable("modelled");
          case 3 -> () -> writer(rows.drop("day")).mode("overwrite").save(folder + "/day=" + day);
          case 4 ->
              () ->
                  spark.sql(
                      "INSERT OVERWRITE modelled PARTITION (day = %d) SELECT id, nested FROM given"
                          .formatted(day));
          default ->
              () -> whole.option("partitionOverwriteMode", "dynamic").save(folder.toString());
        };
    if (fails) {
      assertThat(messages(catchThrowable(write))).as("%s", done).contains("boom");
      return;
    }
    assertThatCode(write).as("%s", done).doesNotThrowAnyException();
    model
        .entrySet()
        .removeIf(row -> row.getKey() % 4 == rest && (!onePartition || row.getValue() == day));
    LongStream.range(firstId, firstId + 3)
        .filter(id -> !onePartition || id % 3 == day)
        .forEach(id -> model.put(id, id % 3));
  }
}
