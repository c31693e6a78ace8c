package io.tensorlane.api;

import io.tensorlane.connector.lance.LanceExtension;
import io.tensorlane.connector.lance.catalog.TableReferences;
import io.tensorlane.connector.lance.maintenance.Action;
import io.tensorlane.connector.lance.maintenance.Backfill;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.search.SearchFunctions;
import io.tensorlane.connector.lance.search.SearchSettings;
import io.tensorlane.connector.lance.search.TextQuery;
import io.tensorlane.connector.lance.table.SnapshotSource;
import io.tensorlane.connector.lance.table.SparkTable;
import io.tensorlane.connector.options.OptionSet;
import io.tensorlane.lance.snapshot.Ref;
import io.tensorlane.lance.snapshot.Snapshot;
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
  private final SnapshotSource table;

  private LanceTable(SparkSession spark, SnapshotSource table) {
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
    return new LanceTable(spark, TableReferences.path(spark, path, options));
  }

  /**
   * A table by its name in SQL. A temporary view of a loaded table will do, and stays at the
   * version that it reads.
   */
  public static LanceTable forName(SparkSession spark, String name) {
    return new LanceTable(spark, TableReferences.name(spark, name));
  }

  /** The table's rows. */
  public Dataset<Row> toDF() {
    return SparkTable.read(spark, table);
  }

  /** The version's number. */
  public long version() {
    return current().version().number();
  }

  /** Starts a search of a column that is stored as vectors. */
  public VectorSearch vectorSearch(String vectorColumn) {
    return new VectorSearch(
        spark,
        table,
        SearchSettings.NONE.with(SearchSettings.Setting.VECTOR_COLUMN, vectorColumn),
        Ref.LATEST);
  }

  /** The ten rows that match the words best, in the columns that have a full-text index. */
  public Dataset<Row> search(String query) {
    return search(query, Map.of());
  }

  /**
   * The rows that match the words best, in order, with the added column {@code _score}.
   *
   * @param options the named arguments of the SQL function {@code search}, such as {@code
   *     search_columns}, {@code num_results}, {@code filter}, {@code operator} and {@code
   *     fuzziness}
   */
  public Dataset<Row> search(String query, Map<String, ?> options) {
    return new TextQuery(spark, current(), SearchFunctions.ofText(options)).matching(query);
  }

  /** Builds an index with the default options. */
  public void createIndex(String column, String indexType) {
    createIndex(column, indexType, Map.of());
  }

  /**
   * Builds an index on the executors, and commits it as a new version. It replaces the index of the
   * same name, or without a name the column's earlier one.
   *
   * @param indexType {@code IVF_FLAT}, {@code IVF_PQ} or {@code IVF_HNSW_SQ} for vectors, {@code
   *     INVERTED} for text, {@code BTREE}, {@code BITMAP} or {@code ZONEMAP} for filters, or {@code
   *     NGRAM}, {@code LABEL_LIST} or {@code BLOOM_FILTER}
   * @param options {@code name}, {@code num_segments}, and those of the type
   */
  public void createIndex(String column, String indexType, Map<String, ?> options) {
    OptionSet.requireOnly(Action.CREATE_INDEX.namedOptions(), texts(options), "createIndex");
    run(
        Action.CREATE_INDEX,
        LanceOptions.merged(texts(options), Map.of("column", column, "index_type", indexType)));
  }

  /** A row for each index, with the rows that it covers and its size. */
  public Dataset<Row> indexes() {
    return run(Action.SHOW_INDEXES, Map.of());
  }

  /**
   * Adds to an index the fragments that it lacks.
   *
   * @return one row of counts
   */
  public Dataset<Row> refreshIndex(String name) {
    return run(Action.REFRESH_INDEX, Map.of("name", name));
  }

  /** Removes an index, and leaves its files to a vacuum. */
  public void dropIndex(String name) {
    run(Action.DROP_INDEX, Map.of("name", name));
  }

  /**
   * Adds the other columns of a DataFrame that selects {@code _rowaddr} from this table. Only their
   * files are written. A row that the DataFrame lacks gets nulls.
   *
   * @return one row of counts
   */
  public Dataset<Row> addColumns(Dataset<Row> values) {
    return addColumns(values, Map.of());
  }

  /**
   * Adds a DataFrame's columns.
   *
   * @param options {@code key}, a column of both by which to match rows in place of {@code
   *     _rowaddr}, {@code columns}, {@code vectorColumns} and {@code blobColumns}
   * @return one row of counts
   */
  public Dataset<Row> addColumns(Dataset<Row> values, Map<String, ?> options) {
    OptionSet.requireOnly(Action.ADD_COLUMNS.namedOptions(), texts(options), "addColumns");
    return Backfill.add(values, current().table(), texts(options)).toDF(spark);
  }

  /**
   * Gives columns the values of a DataFrame that selects {@code _rowaddr} from this table. Only
   * their files are written. A row that the DataFrame lacks keeps its values.
   *
   * @return one row of counts
   */
  public Dataset<Row> updateColumns(Dataset<Row> values) {
    return updateColumns(values, Map.of());
  }

  /**
   * Gives columns the values of a DataFrame.
   *
   * @param options {@code key} and {@code columns}, as for {@link #addColumns}
   * @return one row of counts
   */
  public Dataset<Row> updateColumns(Dataset<Row> values, Map<String, ?> options) {
    OptionSet.requireOnly(Action.UPDATE_COLUMNS.namedOptions(), texts(options), "updateColumns");
    return Backfill.update(values, current().table(), texts(options)).toDF(spark);
  }

  /** Compacts with the default options. */
  public Dataset<Row> optimize() {
    return optimize(Map.of());
  }

  /**
   * Rewrites small fragments and those with many deleted rows, and adds new rows to the indexes.
   *
   * @param options {@code target_rows_per_fragment}, {@code deletion_threshold}, {@code sort_by},
   *     {@code where} and the others of the action
   * @return one row of counts
   */
  public Dataset<Row> optimize(Map<String, ?> options) {
    return run(Action.OPTIMIZE, options);
  }

  /** Removes the untagged versions that were replaced over 7 days ago, and their files. */
  public Dataset<Row> vacuum() {
    return vacuum(Map.of());
  }

  /**
   * Removes old untagged versions, and their files.
   *
   * @param options {@code retain_hours}, {@code dry_run} and the others of the action
   * @return one row of counts
   */
  public Dataset<Row> vacuum(Map<String, ?> options) {
    return run(Action.VACUUM, options);
  }

  /** All versions, the newest first. */
  public Dataset<Row> history() {
    return history(Integer.MAX_VALUE);
  }

  /** The latest versions, the newest first. */
  public Dataset<Row> history(int limit) {
    return run(Action.HISTORY, Map.of("limit", limit));
  }

  /** Commits an earlier version's rows, columns and indexes as a new version. */
  public void restore(long version) {
    restore(Long.toString(version));
  }

  /** Restores the version with this tag, or with this number. */
  public void restore(String tag) {
    run(Action.RESTORE, Map.of("version", tag));
  }

  /** Names the version that {@link #version} gives, which a vacuum then keeps. */
  public void createTag(String tag) {
    createTag(tag, version());
  }

  /** Names a version, which a vacuum then keeps. */
  public void createTag(String tag, long version) {
    run(Action.CREATE_TAG, Map.of("tag", tag, "version", version));
  }

  /** Removes a tag, and leaves its version to the next vacuum. */
  public void deleteTag(String tag) {
    run(Action.DELETE_TAG, Map.of("tag", tag));
  }

  /** All tags, with their branches and versions. */
  public Dataset<Row> tags() {
    return run(Action.SHOW_TAGS, Map.of());
  }

  /** Starts a branch at the version that {@link #version} gives. It copies no data. */
  public void createBranch(String branch) {
    createBranch(branch, version());
  }

  /** Starts a branch at a version. */
  public void createBranch(String branch, long version) {
    run(Action.CREATE_BRANCH, Map.of("branch", branch, "version", version));
  }

  /** The same table on a branch, or on {@code main}. */
  public LanceTable branch(String branch) {
    return new LanceTable(spark, current().table().branches().require(branch)::snapshot);
  }

  /** All branches but main, with where each starts. */
  public Dataset<Row> branches() {
    return run(Action.SHOW_BRANCHES, Map.of());
  }

  /** Removes a branch and its own files. */
  public void dropBranch(String branch) {
    run(Action.DROP_BRANCH, Map.of("branch", branch));
  }

  /** One row with the table's place, size, partition columns and properties. */
  public Dataset<Row> detail() {
    return run(Action.DETAIL, Map.of());
  }

  /** A row for each partition. */
  public Dataset<Row> partitions() {
    return run(Action.SHOW_PARTITIONS, Map.of());
  }

  private Dataset<Row> run(Action action, Map<String, ?> arguments) {
    return action.run(spark, current().table(), texts(arguments)).toDF(spark);
  }

  private static Map<String, String> texts(Map<String, ?> options) {
    Map<String, String> texts = new HashMap<>();
    options.forEach((key, value) -> texts.put(key, String.valueOf(value)));
    return texts;
  }

  private Snapshot current() {
    return table.load(Ref.LATEST);
  }
}
