package io.tensorlane.connector.lance.search;

import io.tensorlane.connector.lance.read.Prefilter;
import io.tensorlane.connector.lance.read.RowMetadata;
import io.tensorlane.lance.scan.Query;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * The rows that each task finds nearest, with their ids and distances. It takes no filter or limit
 * from Spark, which would move it ahead of the search.
 */
record SearchTable(SparkSession spark, Snapshot table, Query.Nearest nearest, Prefilter filter)
    implements SupportsRead {

  @Override
  public String name() {
    return table.table().toString();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark derives columns() from it.
  public StructType schema() {
    return table
        .columns()
        .add(RowMetadata._rowid.name(), DataTypes.LongType, false)
        .add(RowMetadata._rowaddr.name(), DataTypes.LongType, false)
        .add(RowMetadata._distance.name(), DataTypes.FloatType);
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return new SupportsPushDownRequiredColumns() {
      private StructType columns = schema();

      @Override
      public void pruneColumns(StructType required) {
        columns = required;
      }

      @Override
      public Scan build() {
        return filter.search(spark, table, columns, nearest);
      }
    };
  }

  @Override
  public String toString() {
    return name();
  }
}
