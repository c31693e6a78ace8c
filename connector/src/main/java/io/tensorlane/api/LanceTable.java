package io.tensorlane.api;

import io.tensorlane.connector.lance.LanceExtension;
import io.tensorlane.connector.lance.read.SnapshotTable;
import io.tensorlane.connector.lance.read.TableReference;
import io.tensorlane.connector.lance.sdk.Indexes;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.sdk.VersionChoice;
import io.tensorlane.connector.lance.search.IndexPlanner;
import io.tensorlane.connector.lance.search.SearchSettings;
import io.tensorlane.connector.lance.store.TableLocation;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A Lance table. Each call works on the version that is then the latest. Mistakes raise an {@link
 * IllegalArgumentException} on the driver.
 *
 * <pre>{@code
 * LanceTable items = LanceTable.forPath(spark, "hdfs:///data/items.lance");
 * items.createIndex("embedding", "IVF_PQ");
 * items.vectorSearch("embedding").numResults(5).nearestTo(query).show();
 * }</pre>
 */
public final class LanceTable {
  private final SparkSession spark;
  private final TableReference table;

  private LanceTable(SparkSession spark, TableReference table) {
    this.spark = spark;
    this.table = table;
    LanceExtension.prepare(spark);
    current();
  }

  /** The table in a folder. */
  public static LanceTable forPath(SparkSession spark, String path) {
    return forPath(spark, path, Map.of());
  }

  /**
   * The table in a folder, with the options of {@code format("lance")} for storage and for time
   * travel.
   */
  public static LanceTable forPath(SparkSession spark, String path, Map<String, String> options) {
    return new LanceTable(spark, TableReference.path(spark, path, options));
  }

  /**
   * A table by its name in SQL. A temporary view of a loaded table will do, and stays at the
   * version that it reads.
   */
  public static LanceTable forName(SparkSession spark, String name) {
    return new LanceTable(spark, TableReference.name(spark, name));
  }

  /** The table's rows. */
  public Dataset<Row> toDF() {
    return SnapshotTable.read(spark, current());
  }

  /** The version's number. */
  public long version() {
    return current().version().number();
  }

  /** Starts a search of a column that is stored as vectors. */
  public VectorSearch vectorSearch(String vectorColumn) {
    return new VectorSearch(
        spark, table, SearchSettings.of(vectorColumn), new VersionChoice.Latest());
  }

  /** Builds an index with the default options. */
  public void createIndex(String column, String indexType) {
    createIndex(column, indexType, Map.of());
  }

  /**
   * Builds an index on the driver, in place of the column's earlier one, and commits it as a new
   * version.
   *
   * @param indexType {@code IVF_FLAT} or {@code IVF_PQ} for vectors, {@code BTREE} or {@code
   *     BITMAP} for filters
   * @param options {@code distance_type} and {@code num_partitions} for vectors, and {@code
   *     num_sub_vectors} for {@code IVF_PQ}
   */
  public void createIndex(String column, String indexType, Map<String, ?> options) {
    TableLocation location = current().version().location();
    Map<String, String> texts = new HashMap<>();
    options.forEach((key, value) -> texts.put(key, String.valueOf(value)));
    Indexes.create(
        location,
        IndexPlanner.plan(
            spark, Snapshot.load(location, new VersionChoice.Latest()), column, indexType, texts));
  }

  private Snapshot current() {
    return table.load(new VersionChoice.Latest());
  }
}
