package io.tensorlane.shipped;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** A user's job that has Iceberg's and Delta's tables beside Lance's. */
public final class NeighborsJob {
  private NeighborsJob() {}

  public static void main(String[] args) throws IOException {
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.ui.enabled", false)
            .config("spark.sql.shuffle.partitions", 2)
            .config("spark.databricks.delta.snapshotPartitions", 1)
            .config("spark.sql.extensions", args[0])
            .config(
                "spark.sql.catalog.spark_catalog",
                "org.apache.spark.sql.delta.catalog.DeltaCatalog")
            .config("spark.sql.catalog.ice", "org.apache.iceberg.spark.SparkCatalog")
            .config("spark.sql.catalog.ice.type", "hadoop")
            .config("spark.sql.catalog.ice.warehouse", new File("ice").getAbsolutePath())
            .getOrCreate()) {
      String own = "lance.`" + new File("own.lance").getAbsolutePath() + "`";
      for (String table :
          List.of(
              own + " USING lance",
              "listed USING lance",
              "ice.db.t USING iceberg",
              "theirs USING delta")) {
        spark.sql("CREATE TABLE " + table + " AS SELECT id FROM range(3)");
      }
      for (String statement :
          List.of(
              "OPTIMIZE " + own,
              "VACUUM listed RETAIN 200 HOURS",
              "DESCRIBE HISTORY listed",
              "ALTER TABLE " + own + " CREATE BRANCH b AS OF VERSION 1",
              "CALL lance.system.history('listed')",
              "OPTIMIZE theirs",
              "VACUUM theirs DRY RUN",
              "DESCRIBE HISTORY theirs",
              "ALTER TABLE ice.db.t CREATE BRANCH b",
              "SELECT * FROM ice.db.t.branch_b",
              "CALL ice.system.rewrite_data_files(table => 'db.t', strategy => 'sort', sort_order => 'id')")) {
        System.out.println(Stream.of(spark.sql(statement).columns()).limit(3).toList());
      }
    }
  }
}
