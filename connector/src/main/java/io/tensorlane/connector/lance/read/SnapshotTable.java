package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.GivenTable;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.format.arrow.SparkSchemas;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.types.StructType;

/** A version that is loaded already, as a DataFrame. */
public final class SnapshotTable extends ReadableTable {
  private final Snapshot snapshot;

  private SnapshotTable(SparkSession spark, Snapshot snapshot) {
    super(spark);
    this.snapshot = snapshot;
  }

  public static Dataset<Row> read(SparkSession spark, Snapshot snapshot) {
    return GivenTable.read(spark, new SnapshotTable(spark, snapshot));
  }

  @Override
  protected Snapshot snapshot() {
    return snapshot;
  }

  @Override
  @SuppressWarnings("deprecation") // Spark derives columns() from it.
  public StructType schema() {
    return SparkSchemas.of(snapshot.schema().getFields());
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }
}
