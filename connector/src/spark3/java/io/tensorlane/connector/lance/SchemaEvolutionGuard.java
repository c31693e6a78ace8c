package io.tensorlane.connector.lance;

import org.apache.spark.sql.SparkSessionExtensions;

/** Spark 3.5 has no {@code MERGE WITH SCHEMA EVOLUTION}. */
final class SchemaEvolutionGuard {
  private SchemaEvolutionGuard() {}

  static void inject(SparkSessionExtensions extensions) {}
}
