package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.SessionHooks;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.options.Options;
import io.tensorlane.connector.scan.DirectScanStrategy;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.read.ScanBuilder;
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
    return new LanceScanBuilder(spark, snapshot(options), schema(), ScanSettings.parse(options));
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
