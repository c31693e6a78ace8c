package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.interop.SessionHooks;
import io.tensorlane.connector.interop.ViewRefresh;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.options.Options;
import io.tensorlane.connector.scan.DirectScanStrategy;
import io.tensorlane.format.UsageException;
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
public abstract class ReadableTable
    implements SupportsRead, SupportsMetadataColumns, ViewRefresh.Refreshable {
  protected final SparkSession spark;

  protected ReadableTable(SparkSession spark) {
    this.spark = spark;
    SessionHooks.addOptimization(new ManifestCount());
  }

  protected abstract Snapshot snapshot();

  public boolean isTimeTravel() {
    return false;
  }

  /** Plans that hold this table go on reading its columns. */
  @SuppressWarnings("deprecation") // Spark derives columns() from schema().
  protected final Snapshot withSameColumns(Snapshot later) {
    DeclaredSchema.check(schema(), later, spark.sessionState().conf().caseSensitiveAnalysis());
    return later;
  }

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

  public static Optional<Snapshot> readBy(LogicalPlan leaf) {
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
    LanceOptions.requireHonouredByRead(given.asCaseSensitiveMap());
    Options options = new Options(given);
    if (options.text(LanceOptions.STARTING_VERSION).isPresent()) {
      return new StreamOnlyScan(schema(), columns -> stream(columns, options));
    }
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
            && name().equals(table.name())
            && schema().equals(table.schema())
            && hasVersionOf(table));
  }

  /** A table whose folder has gone must still let Spark uncache and drop it. */
  final boolean hasVersionOf(ReadableTable other) {
    try {
      return snapshot().version().equals(other.snapshot().version());
    } catch (UsageException unreadable) {
      return false;
    }
  }

  @Override
  public final int hashCode() {
    return name().hashCode();
  }
}
