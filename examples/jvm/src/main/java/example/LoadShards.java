package example;

import io.tensorlane.api.FileCheck;
import io.tensorlane.api.TfRecordFiles;
import java.util.Map;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;

/** Checks a folder of TFRecord shards, and appends them to a Lance table. */
public final class LoadShards {
  private LoadShards() {}

  /** Takes the folder and the table. */
  public static void main(String[] args) {
    String shards = args[0];
    String table = args[1];
    SparkSession spark = SparkSession.builder().appName("LoadShards").getOrCreate();
    try {
      for (FileCheck file : TfRecordFiles.check(spark, shards, Map.of())) {
        if (file.faultCount() > 0) {
          throw new IllegalStateException(file.firstFaults().get(0));
        }
      }
      spark
          .read()
          .format("tfrecord")
          .load(shards)
          .write()
          .format("lance")
          .option("vectorColumns", "embedding:8")
          .mode(SaveMode.Append)
          .save(table);
      System.out.println("rows in the table: " + spark.read().format("lance").load(table).count());
    } finally {
      spark.stop();
    }
  }
}
