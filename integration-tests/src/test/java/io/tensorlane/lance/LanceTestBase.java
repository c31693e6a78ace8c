package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.api.LanceTable;
import io.tensorlane.lance.jni.ArrowMemory;
import io.tensorlane.lance.snapshot.SharedVersions;
import io.tensorlane.support.LocalSparkTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.AfterEach;

/**
 * Ways to use a Lance table in a test's folder. Every test must leave no memory, busy thread or
 * handle.
 */
public abstract class LanceTestBase extends LocalSparkTest {
  static final boolean SPARK_3 = org.apache.spark.package$.MODULE$.SPARK_VERSION().startsWith("3");

  private static final AtomicReference<Runnable> RIVAL = new AtomicReference<>();

  @AfterEach
  protected void leavesNothingBehind() throws InterruptedException {
    // Spark reports a failed or cancelled job before its other tasks have ended.
    for (int wait = 0; wait < 3000 && !leftovers().isEmpty(); wait++) {
      Thread.sleep(10);
    }
    assertThat(leftovers()).isEmpty();
  }

  private static List<String> leftovers() {
    List<String> left = new ArrayList<>();
    Thread.getAllStackTraces().keySet().stream()
        .map(Thread::getName)
        .filter(name -> name.startsWith("tensorlane"))
        .forEach(left::add);
    if (ArrowMemory.root().getAllocatedMemory() > 0
        || !ArrowMemory.root().getChildAllocators().isEmpty()) {
      left.add(ArrowMemory.root().getAllocatedMemory() + " bytes, or an allocator");
    }
    if (SharedVersions.users() > 0) {
      left.add(SharedVersions.users() + " users of tables");
    }
    return left;
  }

  protected String path() {
    return folder.resolve("table.lance").toString();
  }

  /** The table's name in SQL. */
  String name() {
    return "lance.`" + path() + "`";
  }

  /** The options that reach the table's store. */
  Map<String, String> storage() {
    return Map.of();
  }

  LanceTable table() {
    return LanceTable.forPath(spark, path(), storage());
  }

  DataFrameReader reader() {
    return spark.read().format("lance").options(storage());
  }

  protected Dataset<Row> load() {
    return reader().load(path());
  }

  protected DataFrameWriter<Row> writer(Dataset<Row> rows) {
    return rows.write().format("lance").options(storage());
  }

  DataFrameWriter<Row> writer(String query) {
    return writer(spark.sql(query));
  }

  protected void append(String query) {
    writer(query).mode(SaveMode.Append).save(path());
  }

  /** The table through the bare SDK. The caller closes it. */
  org.lance.Dataset sdk() {
    return org.lance.Dataset.open(path());
  }

  protected long latestVersion() {
    try (org.lance.Dataset table = sdk()) {
      return table.version();
    }
  }

  protected List<Path> dataFiles() throws IOException {
    Path data = Path.of(path(), "data");
    try (Stream<Path> files = Files.exists(data) ? Files.list(data) : Stream.empty()) {
      return files.sorted().toList();
    }
  }

  /** The table's name stands for each $t. */
  Dataset<Row> sql(String statement) {
    return spark.sql(statement.replace("$t", name()));
  }

  String failureOf(String statement) {
    return messages(catchThrowable(() -> sql(statement).collectAsList()));
  }

  List<String> operations() {
    return table()
        .history()
        .sort("version")
        .select("operation")
        .as(Encoders.STRING())
        .collectAsList();
  }

  /**
   * Defines the function rival(x), which gives x, and at its first call lets another job finish.
   */
  void defineRival(Runnable job) {
    RIVAL.set(
        () -> {
          SparkSession.setActiveSession(spark);
          job.run();
        });
    spark
        .udf()
        .register(
            "rival",
            (UDF1<Long, Long>)
                value -> {
                  Optional.ofNullable(RIVAL.getAndSet(null))
                      .ifPresent(
                          once ->
                              CompletableFuture.runAsync(once, work -> new Thread(work).start())
                                  .join());
                  return value;
                },
            DataTypes.LongType);
  }

  /** Runs the writes at once, and gives the failure of each, or null. */
  static List<Throwable> race(int writers, IntConsumer write) {
    ExecutorService threads = Executors.newFixedThreadPool(writers);
    try {
      List<CompletableFuture<Throwable>> running =
          IntStream.range(0, writers)
              .mapToObj(
                  writer ->
                      CompletableFuture.supplyAsync(
                          () -> catchThrowable(() -> write.accept(writer)), threads))
              .toList();
      return running.stream().map(CompletableFuture::join).toList();
    } finally {
      threads.shutdown();
    }
  }

  /** What the first scan of a query reads, by the metric of the SQL tab. */
  long bytesReadBy(Dataset<Row> query) {
    return runScan(query).metrics().apply("lanceBytesRead").value();
  }

  static String plan(Dataset<Row> query) {
    return query.queryExecution().executedPlan().toString();
  }

  static int tasks(Dataset<Row> query) {
    return query.queryExecution().toRdd().getNumPartitions();
  }

  /** The rows in Spark's binary form, which tells apart all that Spark does. */
  static List<String> bytes(Dataset<Row> rows) {
    return Stream.of(rows.queryExecution().executedPlan().executeCollect())
        .map(row -> HexFormat.of().formatHex(((UnsafeRow) row).getBytes()))
        .toList();
  }

  static List<String> text(Dataset<Row> rows) {
    return rows.selectExpr("string(struct(*))").as(Encoders.STRING()).collectAsList();
  }

  /** Compares the readable form first, for the sake of the message. */
  static void assertSameRows(Dataset<Row> actual, Dataset<Row> expected) {
    if (!bytes(actual).equals(bytes(expected))) {
      List<String> got = text(actual);
      List<String> wanted = text(expected);
      IntStream.range(0, Math.min(got.size(), wanted.size()))
          .forEach(
              row ->
                  assertThat(got.get(row))
                      .as(expected.schema().toDDL())
                      .isEqualTo(wanted.get(row)));
      assertThat(bytes(actual)).isEqualTo(bytes(expected));
    }
  }
}
