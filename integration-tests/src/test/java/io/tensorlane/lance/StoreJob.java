package io.tensorlane.lance;

import io.tensorlane.api.LanceTable;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;

/** Gives secrets on every route, in a JVM with an environment and an event log of its own. */
public final class StoreJob {
  private StoreJob() {}

  /** The store's endpoint, and a folder on HDFS. */
  public static void main(String[] arguments) throws Exception {
    Map<String, String> store =
        Map.of(
            "storage.endpoint", arguments[0],
            "storage.region", "eu-west-1",
            "storage.allow_http", "true",
            "storage.access_key_id", "given",
            "storage.secret_access_key", "hunter2-a",
            "storage.account_key", "hunter2-b",
            "storage.server_side_encryption", "AES256");
    SparkSession spark =
        SparkSession.builder()
            .master("local[1]")
            .config("spark.ui.enabled", false)
            .config("spark.sql.catalog.lance.secret.storage.sas_key", "hunter2-c")
            .config("spark.eventLog.enabled", true)
            .config("spark.eventLog.compress", false)
            .config("spark.eventLog.dir", "events")
            .config("spark.sql.catalog.early", "io.tensorlane.connector.lance.LanceCatalog")
            .config("spark.sql.catalog.early.storage.account_key", "logged-at-start")
            .getOrCreate();
    spark.range(3).write().format("lance").save(arguments[1]);
    System.out.println("hdfs " + spark.read().format("lance").load(arguments[1]).collectAsList());

    spark.range(3).write().format("lance").options(store).save("s3://bucket/path");
    LanceTable.forPath(spark, "s3://bucket/path", store).optimize().collect();
    spark
        .readStream()
        .format("lance")
        .options(store)
        .load("s3://bucket/path")
        .writeStream()
        .format("lance")
        .options(store)
        .option("checkpointLocation", "checkpoint")
        .trigger(Trigger.AvailableNow())
        .start("s3://bucket/stream")
        .awaitTermination();

    String clause =
        store.entrySet().stream()
            .map(option -> "'%s' '%s'".formatted(option.getKey(), option.getValue()))
            .collect(Collectors.joining(", ", " USING lance OPTIONS (", ""));
    Map<String, String> settings = new HashMap<>(store);
    settings.put("root", "s3://bucket/root");
    settings.forEach((key, value) -> spark.conf().set("spark.sql.catalog.lance." + key, value));
    spark.range(1).collectAsList();
    for (String statement :
        new String[] {
          "CREATE TABLE lance.a AS SELECT * FROM lance.`s3://bucket/stream`",
          "CREATE TABLE lance.b (id BIGINT)" + clause + ")",
          "CREATE TABLE lance.p (id INT) TBLPROPERTIES ('storage.account_key' 'hunter2-d')",
          "CREATE OR REPLACE TABLE lance.b" + clause + ") AS SELECT * FROM lance.a",
          "CREATE TEMPORARY VIEW v" + clause + ", path 's3://bucket/path')",
          "CREATE TABLE s (id BIGINT)" + clause + ")",
          "INSERT INTO s SELECT * FROM v",
          "CREATE TABLE c" + clause + ") AS SELECT * FROM s",
          "DESCRIBE EXTENDED c",
          "SHOW CREATE TABLE c"
        }) {
      spark.sql(statement).collectAsList().forEach(System.out::println);
    }
    spark.table("c").write().format("lance").options(store).saveAsTable("d");
    spark.table("d").writeTo("lance.b").options(store).append();
    System.out.println("rows " + spark.table("lance.b").collectAsList());

    store.forEach(
        (key, value) -> {
          if (!key.equals("storage.account_key")) {
            spark.conf().set("spark.sql.catalog.early." + key, value);
          }
        });
    try {
      spark.sql("SELECT * FROM early.`s3://bucket/path`");
    } catch (RuntimeException e) {
      System.out.println(e.getMessage());
    }
    spark.stop();
  }
}
