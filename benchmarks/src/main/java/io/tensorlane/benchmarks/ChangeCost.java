package io.tensorlane.benchmarks;

import io.tensorlane.api.LanceTable;
import java.io.File;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Executors;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.sql.SparkSession;

/** Measures how many bytes a DELETE and a new column write to ads, and new labels to images. */
final class ChangeCost {
  private ChangeCost() {}

  public static void main(String[] args) throws Exception {
    File folder = new File(args[0], "table");
    try (SparkSession spark = StandaloneSection.spark(1)) {
      long rows = Workload.ADS.rows(Double.parseDouble(args[1]));
      GeneratedRows.load(spark, Workload.ADS, rows, 2)
          .write()
          .format("lance")
          .save(folder.toString());
      LanceTable table = LanceTable.forPath(spark, folder.toString());
      long size = FileUtil.getDU(folder);
      System.out.printf(
          Locale.ROOT,
          "| On ads, %.0f MB | Bytes written | Share of the table | Seconds |%n| --- | --- | --- | --- |%n",
          (double) size / 1e6);
      measure(
          "Delete 1% of the rows",
          folder,
          size,
          () ->
              spark.sql(
                  "DELETE FROM lance.`" + folder + "` WHERE pmod(xxhash64(embedding_0), 100) = 0"));
      measure(
          "Add a boolean",
          folder,
          size,
          () -> table.addColumns(table.toDF().selectExpr("_rowaddr", "size(list_0) > 9 AS mask")));
      measure(
          "Add 32 floats",
          folder,
          size,
          () ->
              table.addColumns(
                  table.toDF().selectExpr("_rowaddr", "slice(embedding_0, 1, 32) AS short"),
                  Map.of("vectorColumns", "short:32")));
      relabel(
          spark, new File(args[0], "images"), Workload.IMAGES.rows(Double.parseDouble(args[1])));
      System.out.printf(
          Locale.ROOT, "%n%,d of %,d rows were deleted.%n%n", rows - table.toDF().count(), rows);
    }
  }

  private static void relabel(SparkSession spark, File folder, long rows) throws Exception {
    GeneratedRows.load(spark, Workload.IMAGES, rows, 2)
        .write()
        .format("lance")
        .save(folder.toString());
    LanceTable table = LanceTable.forPath(spark, folder.toString());
    long size = FileUtil.getDU(folder);
    measure(
        "Relabel images with updateColumns",
        folder,
        size,
        () -> table.updateColumns(table.toDF().selectExpr("_rowaddr", "1 - label AS label")));
    measure(
        "The same with UPDATE",
        folder,
        size,
        () -> spark.sql("UPDATE lance.`" + folder + "` SET label = 1 - label"));
  }

  private static void measure(String name, File folder, long size, Runnable change)
      throws Exception {
    long before = FileUtil.getDU(folder);
    double millis = StandaloneSection.millis(Executors.callable(change));
    long written = FileUtil.getDU(folder) - before;
    System.out.printf(
        Locale.ROOT,
        "| %s | %,d | %.2f%% | %.1f |%n",
        name,
        written,
        100.0 * (double) written / (double) size,
        millis / 1e3);
  }
}
