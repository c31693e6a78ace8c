package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.support.Hdfs;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Counts the NameNode's requests for an indexed table of 2,000 fragments at version 1,007. */
@Tag("long")
class OpenCostTest extends LanceTestBase {
  private static final int FRAGMENTS = 2000;
  private static final int VERSIONS = 1007;
  private static final String MANIFEST = "/_versions/18446744073709550608.manifest";

  private static Path stored;

  private String path;

  @Override
  protected String path() {
    return path;
  }

  /** Each test has the table under a new name, so that nothing of it is in memory. */
  @BeforeEach
  void moveTheTable() throws IOException {
    Path moved = new Path(Hdfs.folder(), "items.lance");
    if (stored == null) {
      path = folder.resolve("local").toString();
      build();
      Hdfs.files().copyFromLocalFile(new Path(path), moved);
    } else {
      Hdfs.files().rename(stored, moved);
    }
    stored = moved;
    path = moved.toString();
  }

  private void build() throws IOException {
    writer(rows(1)).option("vectorColumns", "v:2").save(path);
    try (org.lance.Dataset table = sdk()) {
      while (table.version() < VERSIONS - 3) {
        table.delete("id < 0");
      }
    }
    writer(rows(FRAGMENTS * 4))
        .option("vectorColumns", "v:2")
        .option("max_rows_per_file", 4)
        .mode(SaveMode.Overwrite)
        .save(path);
    table().createIndex("id", "BTREE");
    table().createIndex("v", "IVF_FLAT", Map.of("num_partitions", 4));
    FileUtil.fullyDelete(new File(path, "_transactions"));
    assertThat(dataFiles()).hasSize(FRAGMENTS + 1);
    assertThat(latestVersion()).isEqualTo(VERSIONS);
  }

  private Dataset<Row> rows(int count) {
    return spark.range(0, count, 1, 2).selectExpr("id", "array(float(id), 1f) AS v");
  }

  @Test
  void manyTasksAndQueriesFetchOneManifestOnceAndOpenOnce() throws Exception {
    List<Long> opens = new ArrayList<>();
    List<Hdfs.Request> requests =
        Hdfs.requestsDuring(
            () -> {
              for (int query = 0; query < 3; query++) {
                Dataset<Row> some = load().where("id = " + query * 1000);
                assertThat(tasks(some)).isGreaterThan(50);
                opens.add(runScan(some).metrics().apply("tableOpens").value());
              }
              return null;
            });
    // The driver, whose JVM the tasks share, has opened it to look at the index.
    assertThat(opens).containsExactly(0L, 0L, 0L);
    assertThat(requests)
        .filteredOn(request -> request.path().endsWith(".manifest"))
        .allMatch(request -> request.path().endsWith(MANIFEST))
        .filteredOn(request -> request.command().equals("open"))
        .hasSize(1);
  }

  @Test
  void laterTasksAskForNeitherTheManifestNorALoadedIndex() throws Exception {
    load().createOrReplaceTempView("items");
    Callable<?> queries =
        () -> {
          assertThat(
                  ids(spark.sql("SELECT id FROM vector_search('items', 'v', array(77.1, 1), 2)")))
              .containsExactly(77L, 78L);
          assertThat(ids(spark.sql("SELECT id FROM items WHERE id = 5000"))).containsExactly(5000L);
          return null;
        };
    assertThat(Hdfs.requestsDuring(queries))
        .anyMatch(request -> request.path().contains("/_indices/"));
    // There are none while the data files are still open.
    assertThat(Hdfs.requestsDuring(queries)).allMatch(request -> request.path().contains("/data/"));
  }

  @Test
  void aTimestampIsFoundInAFewManifests() throws Exception {
    List<Hdfs.Request> requests =
        Hdfs.requestsDuring(
            () -> catchThrowable(() -> reader().option("timestampAsOf", "2001-01-01").load(path)));
    assertThat(requests)
        .filteredOn(request -> request.command().equals("open"))
        .hasSizeBetween(9, 12);
  }

  @Test
  void aTaskIsNoLargerThanOneOfASmallTable() {
    String small = stored.getParent() + "/small.lance";
    writer(rows(64)).option("vectorColumns", "v:2").option("max_rows_per_file", 1).save(small);
    assertThat(taskBytes(load())).isLessThan(taskBytes(reader().load(small)) + 100);
  }

  /** What Spark sends for the stage, and for its largest task. */
  private static int taskBytes(Dataset<Row> rows) {
    org.apache.spark.rdd.RDD<?> stage = rows.queryExecution().toRdd();
    return bytesOf(stage)
        + Stream.of(stage.partitions()).mapToInt(OpenCostTest::bytesOf).max().orElseThrow();
  }

  private static int bytesOf(Object sent) {
    return SparkEnv.get()
        .closureSerializer()
        .newInstance()
        .serialize(sent, scala.reflect.ClassTag$.MODULE$.AnyRef())
        .remaining();
  }
}
