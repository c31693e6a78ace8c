package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.sdk.Nearest;
import io.tensorlane.connector.lance.sdk.ScanRequest;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.options.Options;
import io.tensorlane.format.arrow.SparkSchemas;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * The rows that each task finds nearest, with their distances. It takes no filter or limit from
 * Spark, which would move it ahead of the search.
 */
public final class SearchTable implements SupportsRead {
  private final SparkSession spark;
  private final Snapshot snapshot;
  private final Nearest nearest;
  private final ExactFilter filter;

  public SearchTable(SparkSession spark, Snapshot table, Nearest nearest, ExactFilter filter) {
    List<Field> fields = new ArrayList<>(table.schema().getFields());
    fields.add(
        Field.nullable(
            Nearest.DISTANCE, new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE)));
    this.spark = spark;
    this.snapshot =
        new Snapshot(table.version(), new Schema(fields), table.rows(), table.fragments());
    this.nearest = nearest;
    this.filter = filter;
  }

  @Override
  public String name() {
    return snapshot.version().location().toString();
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
        return scan(columns);
      }
    };
  }

  /** Searches the whole table for any query, on the calling thread. */
  public NeighborReader neighbors(StructType columns) {
    LanceScan scan = scan(columns);
    return new NeighborReader(scan.taskScan(), scan.wholeTable());
  }

  private LanceScan scan(StructType columns) {
    return new LanceScan(
        spark,
        snapshot,
        new Pushdown(
            columns, filter.sql(), filter.columns(), List.of(), ScanRequest.NO_LIMIT, nearest),
        ScanSettings.parse(new Options(Map.of(LanceOptions.COLUMNAR, Columnar.FALSE.toString()))),
        null);
  }
}
