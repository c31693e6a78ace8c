package io.tensorlane.api;

import io.tensorlane.connector.lance.LanceExtension;
import io.tensorlane.connector.lance.options.TimeTravel;
import io.tensorlane.connector.lance.read.SnapshotTable;
import io.tensorlane.connector.lance.read.TableReference;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.sdk.VersionChoice;
import io.tensorlane.connector.lance.search.SearchSettings;
import io.tensorlane.connector.lance.upkeep.Backfill;
import io.tensorlane.connector.lance.upkeep.Report;
import io.tensorlane.connector.lance.upkeep.Upkeep;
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
    return SnapshotTable.read(spark, this::current);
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
    upkeep().createIndex(column, indexType, texts(options));
  }

  /**
   * Adds the other columns of a DataFrame that selects {@code _rowaddr} from this table. Only their
   * files are written. A row that the DataFrame lacks gets nulls.
   */
  public void addColumns(Dataset<Row> values) {
    addColumns(values, Map.of());
  }

  /**
   * Adds a DataFrame's columns.
   *
   * @param options {@code key}, a column of both by which to match rows in place of {@code
   *     _rowaddr}, and {@code vectorColumns}
   */
  public void addColumns(Dataset<Row> values, Map<String, ?> options) {
    Backfill.run(values, current().version().location(), texts(options));
  }

  /** Compacts with the default options. */
  public Dataset<Row> optimize() {
    return optimize(Map.of());
  }

  /**
   * Rewrites small fragments and those with many deleted rows, and adds new rows to the indexes.
   *
   * @param options {@code target_rows_per_fragment} and {@code deletion_threshold}
   * @return one row of counts
   */
  public Dataset<Row> optimize(Map<String, ?> options) {
    return rows(upkeep().optimize(texts(options)));
  }

  /** Removes the untagged versions that were replaced over 7 days ago, and their files. */
  public Dataset<Row> vacuum() {
    return vacuum(Map.of());
  }

  /**
   * Removes old untagged versions, and their files.
   *
   * @param options {@code retain_hours} and {@code dry_run}
   * @return one row of counts
   */
  public Dataset<Row> vacuum(Map<String, ?> options) {
    return rows(upkeep().vacuum(texts(options)));
  }

  /** All versions, the newest first. */
  public Dataset<Row> history() {
    return history(Integer.MAX_VALUE);
  }

  /** The latest versions, the newest first. */
  public Dataset<Row> history(int limit) {
    return rows(upkeep().history(limit));
  }

  /** Commits an earlier version's rows, columns and indexes as a new version. */
  public void restore(long version) {
    upkeep().restore(new VersionChoice.Numbered(version));
  }

  /** Restores the version with this tag, or with this number. */
  public void restore(String tag) {
    upkeep().restore(TimeTravel.numberOrTag(tag));
  }

  /** Names the version that {@link #version} gives, which a vacuum then keeps. */
  public void createTag(String tag) {
    createTag(tag, version());
  }

  /** Names a version, which a vacuum then keeps. */
  public void createTag(String tag, long version) {
    upkeep().createTag(tag, new VersionChoice.Numbered(version));
  }

  /** Removes a tag, and leaves its version to the next vacuum. */
  public void deleteTag(String tag) {
    upkeep().deleteTag(tag);
  }

  private Upkeep upkeep() {
    return new Upkeep(spark, current().version().location());
  }

  private Dataset<Row> rows(Report report) {
    return spark.createDataFrame(report.rows(), report.columns());
  }

  private static Map<String, String> texts(Map<String, ?> options) {
    Map<String, String> texts = new HashMap<>();
    options.forEach((key, value) -> texts.put(key, String.valueOf(value)));
    return texts;
  }

  private Snapshot current() {
    return table.load(new VersionChoice.Latest());
  }
}
