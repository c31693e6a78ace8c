package io.tensorlane.shipped;

import java.io.IOException;
import org.apache.spark.sql.SparkSession;

/** A user's job: it knows the connector by its format name alone. */
public final class SubmittedJob {
  private SubmittedJob() {}

  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      spark
          .range(0, 1000, 1, 8)
          .selectExpr("id", "array(id, 1) AS pair")
          .write()
          .format("tfrecord")
          .save("data");
      spark.conf().set("spark.sql.files.maxPartitionBytes", 4096);
      System.out.println(
          spark.read().format("tfrecords").load("data").selectExpr("sum(pair[0])").first());

      // One file that is larger than the heap.
      spark.conf().unset("spark.sql.files.maxPartitionBytes");
      spark
          .range(0, 6000, 1, 1)
          .selectExpr("repeat(md5(string(id)), 3125) AS text")
          .write()
          .format("tfrecord")
          .save("large");
      System.out.println(
          spark
              .read()
              .format("tfrecord")
              .option("splittable", false)
              .load("large")
              .selectExpr("sum(octet_length(text))")
              .first());
    }
  }
}
