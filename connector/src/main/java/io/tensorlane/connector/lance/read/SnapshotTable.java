package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.GivenTable;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.format.arrow.SparkSchemas;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.types.StructType;

/** A version that is loaded already, as a DataFrame. */
public final class SnapshotTable extends ReadableTable {
  private final Supplier<Snapshot> source;
  private final StructType schema;
  private volatile Snapshot snapshot;

  private SnapshotTable(SparkSession spark, Supplier<Snapshot> source) {
    super(spark);
    this.source = source;
    this.snapshot = source.get();
    this.schema = SparkSchemas.of(snapshot.schema().getFields());
  }

  public static Dataset<Row> read(SparkSession spark, Snapshot snapshot) {
    return read(spark, () -> snapshot);
  }

  /** A refresh asks the source again. */
  public static Dataset<Row> read(SparkSession spark, Supplier<Snapshot> source) {
    return GivenTable.read(spark, new SnapshotTable(spark, source));
  }

  @Override
  public void refresh() {
    snapshot = withSameColumns(source.get());
  }

  @Override
  protected Snapshot snapshot() {
    return snapshot;
  }

  @Override
  @SuppressWarnings("deprecation") // Spark derives columns() from it.
  public StructType schema() {
    return schema;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }
}
