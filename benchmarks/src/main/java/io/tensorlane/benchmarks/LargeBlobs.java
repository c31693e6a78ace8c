package io.tensorlane.benchmarks;

import io.tensorlane.api.LanceTable;
import java.util.Locale;
import java.util.concurrent.Executors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Passes blobs of 100 MB through the heap, in each kind of job. */
final class LargeBlobs {
  private static final int VALUES = 40;
  private static final int VALUE_BYTES = 100_000_000;

  private LargeBlobs() {}

  public static void main(String[] args) throws Exception {
    String path = args[0] + "/table";
    // Spark makes so many copies of a row in an UPDATE that the heap has room for one task.
    try (SparkSession spark = StandaloneSection.spark(1)) {
      Dataset<Row> rows =
          spark
              .range(0, (long) Math.max(2, VALUES * Double.parseDouble(args[1])), 1, 2)
              .selectExpr(
                  "id", "binary(repeat(md5(string(id)), %d)) AS video".formatted(VALUE_BYTES / 32));
      double write =
          StandaloneSection.millis(
              Executors.callable(
                  () -> rows.write().format("lance").option("blobColumns", "video").save(path)));
      LanceTable table = LanceTable.forPath(spark, path);
      double lengths =
          StandaloneSection.millis(() -> table.toDF().selectExpr("sum(length(video))").first());
      double read = StandaloneSection.millis(() -> digest(table.toDF()));
      double update =
          StandaloneSection.millis(
              () -> spark.sql("UPDATE lance.`%s` SET id = id WHERE id %% 2 = 0".formatted(path)));
      table.optimize();
      if (!digest(table.toDF()).equals(digest(rows))) {
        throw new IllegalStateException(
            "The blobs that were read differ from those that were written");
      }
      System.out.printf(
          Locale.ROOT,
          "With a 1 GB heap and one task slot, %d blobs of 100 MB were written in %.1f s and read in %.1f s. Their lengths took %.2f s, and"
              + " an UPDATE of half of them %.1f s. Memory outside the heap peaked at %.0f MB.%n",
          rows.count(),
          write / 1e3,
          read / 1e3,
          lengths / 1e3,
          update / 1e3,
          (ProcessStatus.peakBytes(ProcessHandle.current().pid())
                  - (double) Runtime.getRuntime().totalMemory())
              / 1e6);
    }
  }

  private static Row digest(Dataset<Row> rows) {
    return rows.selectExpr("sum(crc32(video) ^ id)").first();
  }
}
