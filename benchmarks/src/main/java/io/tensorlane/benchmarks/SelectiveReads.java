package io.tensorlane.benchmarks;

import io.tensorlane.api.LanceTable;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Executors;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;

/** Measures how much of a table a query for few rows or fields reads, beside Parquet. */
final class SelectiveReads {
  private static final int DAYS = 40;
  private static final int RUNS = 5;

  /** The table is t. */
  private record Case(String name, String sql) {}

  private static final List<Case> QUERIES =
      List.of(
          new Case("All rows", "SELECT * FROM t"),
          new Case("`sum(photo.width)`", "SELECT sum(photo.width) FROM t"),
          new Case("Rows where `photo.width = 7`", "SELECT * FROM t WHERE photo.width = 7"),
          new Case("Rows where `day = 3`", "SELECT * FROM t WHERE day = 3"),
          new Case(
              "The same, with the day from a join",
              "SELECT t.* FROM t JOIN days USING (day) WHERE days.name = 'day 3'"),
          new Case("Rows joined with ten users", "SELECT t.* FROM t JOIN users USING (user)"),
          new Case("Rows where `user % 100 = 3`", "SELECT * FROM t WHERE user % 100 = 3"),
          new Case("`TABLESAMPLE (1 PERCENT)`", "SELECT * FROM t TABLESAMPLE (1 PERCENT)"),
          new Case("`ORDER BY user LIMIT 10`", "SELECT * FROM t ORDER BY user LIMIT 10"),
          new Case("Rows where `day <> 3`", "SELECT * FROM t WHERE day <> 3"),
          new Case("Rows where `user % 10 <> 3`", "SELECT * FROM t WHERE user % 10 <> 3"));

  private static final List<Case> CHANGES =
      List.of(
          new Case("`DELETE` where `photo.width = 7`", "DELETE FROM t WHERE photo.width = 7"),
          new Case(
              "`UPDATE` where `photo.width = 8`", "UPDATE t SET day = 0 WHERE photo.width = 8"),
          new Case(
              "`MERGE` of ten users, with an insert clause",
              "MERGE INTO t AS target USING users ON target.user = users.user"
                  + " WHEN MATCHED THEN UPDATE SET day = 1"
                  + " WHEN NOT MATCHED THEN INSERT (user) VALUES (users.user)"));

  private SelectiveReads() {}

  public static void main(String[] args) throws Exception {
    File lance = new File(args[0], "lance");
    File parquet = new File(args[0], "parquet");
    try (SparkSession spark = StandaloneSection.spark(1)) {
      store(spark, Math.round(80_000 * Double.parseDouble(args[1])), lance, parquet);
      String lanceName = "lance.`" + lance + "`";
      System.out.printf(
          Locale.ROOT,
          "| Of %.0f MB | Lance reads | Seconds | Parquet reads | Seconds |%n| --- | --- | --- | --- | --- |%n",
          (double) FileUtil.getDU(lance) / 1e6);
      for (Case query : QUERIES) {
        System.out.printf(
            "| %s | %s | %s |%n",
            query.name,
            measure(spark, query, lanceName, lance),
            measure(spark, query, "parquet.`" + parquet + "`", parquet));
      }
      for (Case change : CHANGES) {
        System.out.printf(
            "| %s | %s | | |%n", change.name, measure(spark, change, lanceName, lance));
      }
    }
  }

  private static void store(SparkSession spark, long count, File lance, File parquet) {
    // Each row's cipher text is 3 KB that do not compress.
    Dataset<Row> rows =
        spark
            .range(0, count, 1, DAYS)
            .selectExpr(
                "spark_partition_id() AS day",
                "pmod(xxhash64(id), 1000000) AS user",
                "transform(sequence(1, 32), i -> float(pmod(xxhash64(id, i), 1e6) / 1e6)) AS embedding",
                "named_struct('width', int(pmod(xxhash64(-id - 1), 1000)), 'image',"
                    + " aes_encrypt(rpad(string(id), 3000), '0123456789abcdef')) AS photo");
    rows.write().format("lance").option("vectorColumns", "embedding:32").save(lance.toString());
    Dataset<Row> stored = spark.read().format("lance").load(lance.toString());
    stored.write().partitionBy("day").parquet(parquet.toString());

    String days = new File(lance.getParentFile(), "days").toString();
    spark
        .range(DAYS)
        .selectExpr("int(id) AS day", "concat('day ', id) AS name")
        .write()
        .parquet(days);
    spark.read().parquet(days).createOrReplaceTempView("days");
    // As PySpark's createDataFrame makes it, with no known size.
    Dataset<Row> users = stored.select("user").sample(20.0 / (double) count, 1).limit(10);
    spark
        .createDataFrame(
            JavaSparkContext.fromSparkContext(spark.sparkContext())
                .parallelize(users.collectAsList()),
            users.schema())
        .createOrReplaceTempView("users");
  }

  /** The first run also loads classes, and is dropped. A change is undone after each. */
  private static String measure(SparkSession spark, Case query, String table, File folder)
      throws Exception {
    String sql =
        query.sql.startsWith("SELECT")
            ? query.sql.replaceFirst("FROM t( TABLESAMPLE \\(.*\\))?", "FROM " + table + "$1 AS t")
            : query.sql.replaceFirst(" t ", " " + table + " ");
    double size = (double) FileUtil.getDU(folder);
    List<Double> shares = new ArrayList<>();
    List<Double> seconds = new ArrayList<>();
    for (int run = 0; run <= RUNS; run++) {
      double before = ProcessStatus.bytesRead(ProcessHandle.current().pid());
      Runnable drain = () -> spark.sql(sql).write().format("noop").mode(SaveMode.Overwrite).save();
      seconds.add(StandaloneSection.millis(Executors.callable(drain)) / 1e3);
      shares.add(100 * (ProcessStatus.bytesRead(ProcessHandle.current().pid()) - before) / size);
      if (CHANGES.contains(query)) {
        LanceTable.forPath(spark, folder.toString()).restore(1);
      }
    }
    return String.format(
        Locale.ROOT,
        "%.2f%% | %.2f",
        Results.median(shares.subList(1, RUNS + 1)),
        Results.median(seconds.subList(1, RUNS + 1)));
  }
}
