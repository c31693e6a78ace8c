package io.tensorlane.connector.lance.catalog;

import org.apache.spark.sql.SparkSessionExtensions;

/** Spark 3.5 has no {@code MERGE WITH SCHEMA EVOLUTION}. */
public final class SchemaEvolution {
  private SchemaEvolution() {}

  public static void inject(SparkSessionExtensions extensions) {}
}
