package io.tensorlane.shipped;

import io.tensorlane.api.LanceTable;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A user's job on a table in HDFS, and on one in S3 if it is given a file of options for that. */
public final class RemoteJob {
  private RemoteJob() {}

  public static void main(String[] args) throws Exception {
    Properties given = new Properties();
    if (args.length > 1) {
      given.load(new StringReader(Files.readString(Path.of(args[1]))));
    }
    Map<String, String> options = new HashMap<>();
    given.forEach((key, value) -> options.put((String) key, (String) value));
    String s3 = options.remove("path");
    SparkSession.Builder session = SparkSession.builder();
    options.forEach((key, value) -> session.config("spark.sql.catalog.keyed." + key, value));
    try (SparkSession spark = session.getOrCreate()) {
      spark.conf().set("spark.sql.files.openCostInBytes", 1L << 30);
      String table = "lance.`" + args[0] + "`";
      for (int query = 0; query < 3; query++) {
        System.out.println(spark.sql("SELECT sum(id) FROM " + table).first());
      }
      System.out.println(
          spark
              .sql("SELECT id FROM vector_search('" + args[0] + "', 'v', array(41.9, 1), 2)")
              .collectAsList());
      Dataset<Row> rows = spark.table(table);
      System.out.println(
          LanceTable.forName(spark, table)
              .vectorSearch("v")
              .numResults(1)
              .nearestJoin(rows, "v")
              .where("id = neighbor.id")
              .count());
      rows.write().format("lance").save(args[0] + "-copy");

      if (s3 != null) {
        useS3(spark, rows, s3, options);
      }
    }
  }

  private static void useS3(
      SparkSession spark, Dataset<Row> rows, String path, Map<String, String> options)
      throws Exception {
    rows.write().format("lance").options(options).save(path);
    Dataset<Row> loaded = spark.read().format("lance").options(options).load(path).where("id > 9");
    loaded.explain("extended");
    loaded.explain("formatted");

    spark.conf().set("spark.sql.catalog.keyed", spark.conf().get("spark.sql.catalog.lance"));
    loaded.writeTo("keyed.`" + path + "`").append();
    System.out.println(
        "in S3: "
            + LanceTable.forPath(spark, path, options)
                .vectorSearch("v")
                .numResults(1000)
                .nearestTo(new float[] {0, 0})
                .count());
  }
}
