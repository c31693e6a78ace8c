package io.tensorlane.shipped;

import io.tensorlane.api.LanceTable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;

/** A user's job, with nothing set for the connector. */
public final class LanceJob {
  private LanceJob() {}

  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      // The format is not used before this, so only the service file can have set the catalog.
      String first = "lance.`" + Path.of("first").toAbsolutePath() + "`";
      System.out.println("native library before: " + isLanceLoaded(spark));
      spark.sql(
          "CREATE TABLE "
              + first
              + " USING lance AS SELECT id, array(id, 1) AS pair FROM range(1000)");
      System.out.println(spark.sql("SELECT sum(pair[0]) FROM " + first + " WHERE id >= 0").first());

      // Each task fails once, after it has written some fragments.
      spark
          .udf()
          .register(
              "flaky",
              (org.apache.spark.sql.api.java.UDF1<Long, Long>) LanceJob::failOnce,
              DataTypes.LongType);
      spark
          .sql("SELECT flaky(id) AS id FROM range(0, 2000, 1, 2)")
          .write()
          .format("lance")
          .option("max_rows_per_file", 100)
          .save("retried");
      System.out.println(
          spark
                  .read()
                  .format("lance")
                  .load("retried")
                  .selectExpr("count(id)", "count(DISTINCT id)")
                  .first()
              + " in "
              + new File("retried/data").list().length
              + " files");

      String retried = "lance.`" + Path.of("retried").toAbsolutePath() + "`";
      spark.sql("UPDATE " + retried + " SET id = flaky(id) + 2000 WHERE id % 2 = 0");
      spark.sql("INSERT INTO " + retried + " REPLACE WHERE id < 1000 SELECT 0L");
      LanceTable table = LanceTable.forName(spark, retried);
      table.addColumns(table.toDF().selectExpr("_rowaddr", "flaky(id) AS copy"));
      table.optimize();
      System.out.println(
          table.toDF().selectExpr("count(DISTINCT id)", "count_if(copy = id)").first()
              + " after changes");

      // Larger than the heap, and compressed so well that its size on disk says nothing.
      spark
          .range(0, 700, 1, 1)
          .selectExpr("repeat(md5(string(id)), 31250) AS text")
          .write()
          .format("lance")
          .save("large");
      System.out.println(
          spark.read().format("lance").load("large").selectExpr("sum(octet_length(text))").first());
    }
  }

  private static long failOnce(long id) throws IOException {
    if (id % 1000 == 950 && TaskContext.get().attemptNumber() == 0) {
      throw new IOException("A first attempt");
    }
    return id;
  }

  private static boolean isLanceLoaded(SparkSession spark) throws IOException {
    spark.range(3).write().format("tfrecord").save("records");
    spark.read().format("tfrecord").load("records").count();
    Path maps = Path.of("/proc/self/maps");
    return Files.exists(maps) && Files.readString(maps).contains("lance_jni");
  }
}
