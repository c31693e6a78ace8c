package io.tensorlane.benchmarks;

import io.tensorlane.api.LanceTable;
import java.io.File;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Times each operation at some number of columns, files or versions, and at ten times that. */
final class Growth {
  private static final int RUNS = 3;
  private static final int WIDE_ROWS = 20_000;

  private final SparkSession spark;
  private final File parent;

  /** For each operation, its time at each size so far. */
  private final Map<String, List<Double>> seconds = new LinkedHashMap<>();

  private String title = "";
  private String format = "";
  private String path = "";

  private Growth(SparkSession spark, File parent) {
    this.spark = spark;
    this.parent = parent;
  }

  public static void main(String[] args) throws Exception {
    double scale = Double.parseDouble(args[1]);
    try (SparkSession spark = StandaloneSection.spark(1)) {
      Growth growth = new Growth(spark, new File(args[0]));
      System.out.println("| Seconds | Once | Tenfold | Ratio |\n| --- | --- | --- | --- |");
      growth.compare("tfrecord", "columns", 300 * scale, growth::columns);
      growth.compare("lance", "columns", 100 * scale, growth::columns);
      growth.compare("tfrecord", "files", 200 * scale, growth::files);
      growth.compare("lance", "fragments", 200 * scale, growth::files);
      growth.compare("lance", "versions", 100 * scale, growth::versions);
      growth.compare("lance", "appends", 100 * scale, growth::appends);
    }
  }

  private void compare(String name, String things, double least, IntConsumer measure) {
    int count = (int) Math.max(10, least);
    format = name;
    title = String.format(Locale.ROOT, "%s, %,d %s", name, count, things);
    for (int size : new int[] {count, 10 * count}) {
      path = new File(parent, name + "-" + things + "-" + size).toString();
      measure.accept(size);
    }
    seconds.forEach(
        (operation, times) ->
            System.out.printf(
                Locale.ROOT,
                "| %s: %s | %.2f | %.2f | %.1fx |%n",
                title,
                operation,
                times.get(0),
                times.get(1),
                times.get(1) / times.get(0)));
    seconds.clear();
  }

  private void columns(int count) {
    StructType schema =
        StructType.fromDDL(
            IntStream.range(0, count)
                .mapToObj(i -> "c" + i + " bigint")
                .collect(Collectors.joining(",")));
    JavaRDD<Row> values =
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(List.of(0), 1)
            .flatMap(task -> LongStream.range(0, WIDE_ROWS).iterator())
            .map(id -> RowFactory.create(LongStream.range(id, id + count).boxed().toArray()));
    Dataset<Row> rows = spark.createDataFrame(values, schema).localCheckpoint();
    time("write", () -> rows.write().format(format).mode(SaveMode.Overwrite).save(path));
    reads("c1 = 7");
    for (double share : new double[] {0.3, 0.5, 1}) {
      int selected = Math.min(count - 1, (int) (count * share));
      String[] names = Arrays.copyOfRange(schema.fieldNames(), 1, selected);
      time(
          share < 1 ? "read %.0f%% of them".formatted(100 * share) : "read all but one",
          () -> drain(load().select("c0", names)));
    }
    changes("c0", "c1");
  }

  private void files(int count) {
    Dataset<Row> rows = spark.range(0, 100L * count, 1, 1).selectExpr("id", "id AS value");
    time(
        "write",
        () ->
            rows.write()
                .format(format)
                .option(format.equals("lance") ? "max_rows_per_file" : "maxRecordsPerFile", 100)
                .mode(SaveMode.Overwrite)
                .save(path));
    reads("value % 100 = 7");
    changes("id", "value");
    if (format.equals("lance")) {
      LanceTable table = LanceTable.forPath(spark, path);
      long small = table.version();
      time(
          "restore and optimize",
          () -> {
            table.restore(small);
            table.optimize();
          });
    }
  }

  private void versions(int count) {
    spark.range(100).selectExpr("id", "id AS value").write().format(format).save(path);
    try (org.lance.Dataset table = org.lance.Dataset.open().uri(path).build()) {
      while (table.version() < count) {
        table.delete("false");
      }
    }
    reads("value = 7");
    changes("id", "value");
    LanceTable table = LanceTable.forPath(spark, path);
    String now = Instant.now().toString();
    time(
        "time travel",
        () -> drain(spark.read().format(format).option("timestampAsOf", now).load(path)));
    time("history", table::history);
    time("vacuum, dry run", () -> table.vacuum(Map.of("retain_hours", 0, "dry_run", true)));
  }

  /** Each version lists one more fragment, so the manifests together grow with the square. */
  private void appends(int count) {
    for (int version = 0; version < count; version++) {
      spark.range(0, 1, 1, 1).write().format(format).mode(SaveMode.Append).save(path);
    }
    LanceTable table = LanceTable.forPath(spark, path);
    time("history", table::history);
    time("history, 10 rows", () -> table.history(10));
  }

  /** Without a given schema, so TFRecord's includes the inference. */
  private void reads(String condition) {
    time("load", this::load);
    Dataset<Row> rows = load();
    time("read", () -> drain(rows));
    time("filtered read", () -> drain(rows.where(condition)));
  }

  private void changes(String key, String value) {
    if (format.equals("lance")) {
      String table = "lance.`" + path + "`";
      time("append", () -> load().limit(1).write().format(format).mode(SaveMode.Append).save(path));
      time(
          "update a row",
          () -> spark.sql("UPDATE %s SET %s = 0 WHERE %s = 9".formatted(table, value, key)));
      AtomicInteger row = new AtomicInteger(10);
      time(
          "delete a row",
          () ->
              spark.sql(
                  "DELETE FROM %s WHERE %s = %d".formatted(table, key, row.getAndIncrement())));
    }
  }

  private Dataset<Row> load() {
    // As for files of another writer. Lance ignores the option.
    return spark.read().format(format).option("storedSchema", false).load(path);
  }

  private static void drain(Dataset<Row> rows) {
    rows.write().format("noop").mode(SaveMode.Overwrite).save();
  }

  /** The median, after a run that is dropped. */
  private void time(String operation, Runnable work) {
    List<Double> runs = new ArrayList<>();
    for (int run = 0; run <= RUNS; run++) {
      long start = System.nanoTime();
      work.run();
      runs.add((double) (System.nanoTime() - start) / 1e9);
    }
    seconds
        .computeIfAbsent(operation, name -> new ArrayList<>())
        .add(Results.median(runs.subList(1, RUNS + 1)));
  }
}
