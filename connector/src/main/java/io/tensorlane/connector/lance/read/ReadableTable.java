package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.interop.SessionHooks;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.options.Options;
import io.tensorlane.connector.scan.DirectScanStrategy;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** One version of a table, as Spark reads it. */
public abstract class ReadableTable implements SupportsRead, SupportsMetadataColumns {
  protected final SparkSession spark;

  protected ReadableTable(SparkSession spark) {
    this.spark = spark;
    SessionHooks.addOptimization(new ManifestCount());
  }

  protected abstract Snapshot snapshot();

  /** The version that a scan with these options reads. */
  protected Snapshot snapshot(Options options) {
    return snapshot();
  }

  /** For a table that declares that it can be streamed. */
  protected MicroBatchStream stream(StructType columns, Options options) {
    throw new UnsupportedOperationException(name() + " cannot be streamed");
  }

  /** The versions of Lance tables that a query reads, outside of subqueries. */
  public static List<Snapshot> readBy(Dataset<Row> query) {
    return ScalaCollections.toList(query.queryExecution().analyzed().collectLeaves()).stream()
        .flatMap(leaf -> readBy(leaf).stream())
        .toList();
  }

  static Optional<Snapshot> readBy(LogicalPlan leaf) {
    return leaf instanceof DataSourceV2Relation relation
            && relation.table() instanceof ReadableTable table
        ? Optional.of(table.snapshot(new Options(relation.options())))
        : Optional.empty();
  }

  @Override
  public String name() {
    return snapshot().version().location().toString();
  }

  @Override
  public final MetadataColumn[] metadataColumns() {
    return RowMetadata.values();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark derives columns() from schema().
  public final ScanBuilder newScanBuilder(CaseInsensitiveStringMap given) {
    SessionHooks.addStrategy(new DirectScanStrategy());
    Options options = new Options(given);
    return new LanceScanBuilder(
        spark,
        snapshot(options),
        schema(),
        ScanSettings.parse(options),
        columns -> stream(columns, options));
  }

  /** Spark finds a cached plan by its table. */
  @Override
  @SuppressWarnings("deprecation")
  public final boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof ReadableTable table
            && snapshot().version().equals(table.snapshot().version())
            && schema().equals(table.schema()));
  }

  @Override
  public final int hashCode() {
    return name().hashCode();
  }
}
