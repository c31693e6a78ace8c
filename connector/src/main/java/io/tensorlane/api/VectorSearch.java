package io.tensorlane.api;

import io.tensorlane.connector.lance.search.Search;
import io.tensorlane.connector.lance.search.SearchFunctions;
import io.tensorlane.connector.lance.search.SearchSettings;
import io.tensorlane.connector.lance.search.SearchSettings.Setting;
import io.tensorlane.connector.lance.search.TextQuery;
import io.tensorlane.connector.lance.table.SnapshotSource;
import io.tensorlane.lance.snapshot.Ref;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A search of a {@link LanceTable}. Each setting gives a changed copy, and {@link #nearestTo} or
 * {@link #nearestJoin} the result.
 */
public final class VectorSearch {
  private final SparkSession spark;
  private final SnapshotSource table;
  private final SearchSettings settings;
  private final Ref version;

  VectorSearch(SparkSession spark, SnapshotSource table, SearchSettings settings, Ref version) {
    this.spark = spark;
    this.table = table;
    this.settings = settings;
    this.version = version;
  }

  /** The rows to find for a query. The default is 10. */
  public VectorSearch numResults(int count) {
    return with(settings.with(Setting.NUM_RESULTS, count));
  }

  /**
   * {@code l2}, {@code cosine} or {@code dot}. The default is that of the column's index, or else
   * {@code l2}.
   */
  public VectorSearch distanceType(String type) {
    return with(settings.with(Setting.DISTANCE_TYPE, type));
  }

  /** A condition in Spark's SQL, which applies before the search. It replaces an earlier one. */
  public VectorSearch filter(String condition) {
    return with(settings.with(Setting.FILTER, condition));
  }

  /** The index's partitions to search. The default is 20, and more in a large table. */
  public VectorSearch nprobes(int count) {
    return with(settings.with(Setting.NPROBES, count));
  }

  /**
   * Takes this many times the results from the index, and keeps those that are truly nearest. The
   * default is 10 for a quantized index such as {@code IVF_PQ}, and otherwise 1.
   */
  public VectorSearch refineFactor(int factor) {
    return with(settings.with(Setting.REFINE_FACTOR, factor));
  }

  /** The candidates that an HNSW index keeps. More find more of the neighbours. */
  public VectorSearch ef(int candidates) {
    return with(settings.with(Setting.EF, candidates));
  }

  /** Leaves out the rows that are this far or farther. */
  public VectorSearch upperBound(double distance) {
    return with(settings.with(Setting.UPPER_BOUND, distance));
  }

  /** Searches exactly, even where there is an index. */
  public VectorSearch bypassVectorIndex() {
    return with(settings.with(Setting.BYPASS_VECTOR_INDEX, true));
  }

  /** Adds the column {@code _rowid}. */
  public VectorSearch withRowId() {
    return with(settings.with(Setting.WITH_ROW_ID, true));
  }

  /** Searches an earlier version. */
  public VectorSearch version(long number) {
    return new VectorSearch(spark, table, settings, new Ref.Numbered(number));
  }

  /** The table's columns to return. The default is all. */
  public VectorSearch select(String... columns) {
    return select(List.of(columns));
  }

  /** The table's columns to return. The default is all. */
  public VectorSearch select(List<String> columns) {
    return with(settings.with(Setting.COLUMNS, List.copyOf(columns)));
  }

  /** The nearest rows in order, with the added column {@code _distance}. */
  public Dataset<Row> nearestTo(float[] query) {
    return nearestTo(IntStream.range(0, query.length).mapToObj(i -> query[i]).toList());
  }

  /** The nearest rows in order, with the added column {@code _distance}. */
  public Dataset<Row> nearestTo(List<? extends Number> query) {
    return plan().nearestTo(query);
  }

  /**
   * The rows that are best by this search and by a text search together, in order. They have the
   * added columns {@code _distance}, {@code _score} and {@code _relevance_score}.
   *
   * @param options the named arguments of {@code hybrid_search} that this class has no method for:
   *     those of {@link LanceTable#search}, {@code candidates} and {@code rrf_k}
   */
  public Dataset<Row> hybrid(List<? extends Number> query, String text, Map<String, ?> options) {
    return new TextQuery(spark, table.load(version), SearchFunctions.ofHybrid(settings, options))
        .hybrid(query, text);
  }

  /**
   * Searches for each row of a DataFrame, in that DataFrame's own tasks. The result has a row for
   * each query and neighbour: the query's columns, the table's row as the struct {@code neighbor},
   * and {@code _distance}. A null query has no neighbours.
   */
  public Dataset<Row> nearestJoin(Dataset<Row> queries, String queryColumn) {
    return plan().join(queries, queryColumn);
  }

  private Search plan() {
    return new Search(spark, table.load(version), settings);
  }

  private VectorSearch with(SearchSettings changed) {
    return new VectorSearch(spark, table, changed, version);
  }
}
