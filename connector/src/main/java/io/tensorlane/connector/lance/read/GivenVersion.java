package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.GivenTable;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A version, or some of its fragments, for the jobs that change it. No cache stands in for it. */
public record GivenVersion(SparkSession spark, Snapshot version)
    implements SupportsRead, SupportsMetadataColumns {
  public static Dataset<Row> read(SparkSession spark, Snapshot version) {
    LanceScan.addHooks();
    return GivenTable.read(spark, new GivenVersion(spark, version));
  }

  @Override
  public String name() {
    return version.table().toString();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark derives columns() from it.
  public StructType schema() {
    return version.columns();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    return RowMetadata.ofTable();
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return new LanceScanBuilder(spark, version, version.columns(), Map.of());
  }

  @Override
  public String toString() {
    return name();
  }
}
