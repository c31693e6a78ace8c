package io.tensorlane.connector.lance.search;

import io.tensorlane.connector.interop.BatchedCallExec;
import io.tensorlane.connector.interop.GivenTable;
import io.tensorlane.connector.interop.Plans;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.interop.SessionFunctions;
import io.tensorlane.connector.interop.SessionHooks;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.read.Distances;
import io.tensorlane.connector.lance.read.LanceScan;
import io.tensorlane.connector.lance.read.Prefilter;
import io.tensorlane.connector.lance.read.RowMetadata;
import io.tensorlane.connector.lance.search.SearchSettings.Setting;
import io.tensorlane.connector.lance.table.SparkTable;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.ArrowSchemas;
import io.tensorlane.lance.index.Metric;
import io.tensorlane.lance.index.SearchDistances;
import io.tensorlane.lance.index.VectorIndex;
import io.tensorlane.lance.scan.Query;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Plans a vector search of one version of a table. Making it checks all but the query. */
public final class Search {
  static final String DISTANCE = RowMetadata._distance.name();
  private static final String NEIGHBOR = "neighbor";

  /** With 1, an IVF_PQ index misses most of the neighbours. */
  private static final int QUANTIZED_REFINE_FACTOR = 10;

  private static final int LEAST_PROBES = 20;

  /** For the square root of the default number of partitions. */
  private static final double PROBES_FACTOR = 3;

  /** A scan for a batch measures so many vectors for the cost of one that the SDK measures. */
  private static final int BATCH_GAIN = 8;

  private final SparkSession spark;
  private final Snapshot table;
  private final SearchSettings settings;
  private final VectorColumn vectors;
  private final Results results;
  private final Optional<Prefilter> prefilter;
  private final Query.Nearest nearest;

  public Search(SparkSession spark, Snapshot table, SearchSettings settings) {
    this.spark = spark;
    this.table = table;
    this.settings = settings;
    Field column =
        settings
            .text(Setting.VECTOR_COLUMN)
            .map(name -> StoredColumns.findKey(spark, table, name))
            .orElseGet(() -> VectorColumn.onlyOne(table));
    vectors = VectorColumn.of(column, table.version());
    results = new Results(spark, table, settings, DISTANCE);
    LanceScan.addHooks();
    // The optimizer alone, since the whole route would put cached rows in the scan's place.
    prefilter =
        settings.prefilter().isEmpty()
            ? Optional.of(Prefilter.NONE)
            : Prefilter.of(
                spark.sessionState().optimizer().execute(filtered().queryExecution().analyzed()));
    Optional<VectorIndex> index = VectorIndex.find(table.version(), vectors.name());
    Metric metric =
        settings
            .text(Setting.DISTANCE_TYPE)
            .map(LanceOptions.DISTANCE_TYPE::parse)
            .or(() -> index.map(VectorIndex::metric))
            .or(() -> SearchDistances.recordedIn(column.getMetadata()))
            .orElse(Metric.L2);
    nearest =
        new Query.Nearest(
            vectors.name(),
            List.of(),
            results.rowsToFind(),
            metric,
            settings.number(Setting.LOWER_BOUND).orElse(Float.NEGATIVE_INFINITY),
            index
                .filter(found -> found.metric() == metric && canUse(found))
                .map(this::probing)
                .orElse(null));
  }

  private boolean canUse(VectorIndex index) {
    return !index.segments().isEmpty()
        && prefilter.filter(Prefilter::isLances).isPresent()
        && settings.number(Setting.LOWER_BOUND).isEmpty()
        && !settings.flag(Setting.BYPASS_VECTOR_INDEX).orElse(false);
  }

  private Query.Probing probing(VectorIndex index) {
    int refineFactor =
        settings
            .whole(Setting.REFINE_FACTOR)
            .orElse(index.quantized() ? QUANTIZED_REFINE_FACTOR : 1);
    // Lance reserves memory for as many candidates as it is asked for.
    int rows = results.rowsToFind();
    double partitions = Math.sqrt((double) table.rows());
    int probes =
        settings
            .whole(Setting.NPROBES)
            .orElse((int) Math.max(LEAST_PROBES, PROBES_FACTOR * Math.sqrt(partitions)));
    return new Query.Probing(
        index.segments(),
        probes,
        (int) Math.max(1, Math.min(refineFactor, (table.rows() + rows - 1) / rows)),
        (int) Math.min(table.rows(), settings.whole(Setting.EF).orElse(0)),
        settings.flag(Setting.FAST_SEARCH).orElse(false),
        !index.quantized() && probes >= partitions / BATCH_GAIN);
  }

  /** The nearest rows of the whole table, in order, with their distances. */
  public Dataset<Row> nearestTo(List<? extends @Nullable Number> values) {
    List<Float> query = vectors.query(values, nearest.metric());
    Dataset<Row> candidates =
        prefilter
            .map(
                filter ->
                    GivenTable.read(
                        spark, new SearchTable(spark, table, nearest.to(query), filter)))
            .orElseGet(() -> measuredBySpark(query));
    Column distance = functions.col(DISTANCE);
    return results.best(
        settings
            .number(Setting.UPPER_BOUND)
            .map(bound -> candidates.where(distance.lt(bound)))
            .orElse(candidates),
        distance,
        Results.ADDRESS);
  }

  /** Each query beside each of its nearest rows. */
  public Dataset<Row> join(Dataset<Row> queries, String queryColumn) {
    Results.requireUnused(List.of(queries.columns()), NEIGHBOR, "The DataFrame of queries");
    Results.requireUnused(List.of(queries.columns()), DISTANCE, "The DataFrame of queries");
    Column query =
        List.of(queries.columns()).contains(queryColumn)
            ? StoredColumns.column(queryColumn)
            : functions.col(queryColumn);
    requireVectors(queries.select(query).schema().fields()[0], queryColumn);
    Column found = functions.col(NEIGHBOR);
    return SessionFunctions.calling(
            queries.sparkSession(),
            neighbors(),
            List.of(query.cast(DistanceFunction.VECTOR)),
            neighbors -> queries.withColumn(NEIGHBOR, functions.explode(neighbors)))
        .withColumn(DISTANCE, found.getField(DISTANCE))
        .withColumn(NEIGHBOR, found.dropFields(ScalaCollections.toSeq(List.of(DISTANCE))));
  }

  /** The nearest rows to a column of the rows that a lateral join has on its left. */
  LogicalPlan lateral(Expression query) {
    Metadata metadata =
        query instanceof NamedExpression named ? named.metadata() : Metadata.empty();
    requireVectors(new StructField("", query.dataType(), true, metadata), query.sql());
    NeighborsFunction neighbors = neighbors();
    return LateralSearches.hidden(
        Plans.generate(
            new ApplyFunctionExpression(
                neighbors,
                ScalaCollections.toSeq(
                    List.of(
                        new Cast(
                            query, DistanceFunction.VECTOR, Option.empty(), EvalMode.LEGACY())))),
            neighbors.columns()));
  }

  private NeighborsFunction neighbors() {
    String filter = settings.text(Setting.FILTER).orElse("");
    if (prefilter.isEmpty() || (!filter.isEmpty() && settings.prefilter().isEmpty())) {
      throw new UsageException(
          "A join cannot apply the filter '%s' like that. Give a prefilter without a UDF, a subquery or a random value, or store the condition as a column."
              .formatted(filter));
    }
    StructType all = new SearchTable(spark, table, nearest, prefilter.get()).schema();
    StructType columns =
        new StructType(
            Stream.concat(results.selected.stream(), Stream.of(DISTANCE))
                .map(all::apply)
                .toArray(StructField[]::new));
    SessionHooks.addStrategy(new BatchedCallExec.Strategy());
    return new NeighborsFunction(
        prefilter.get().search(spark, table, columns, nearest).forEachQuery(),
        columns,
        vectors,
        nearest.metric(),
        settings.whole(Setting.OFFSET).orElse(0),
        settings.number(Setting.UPPER_BOUND).orElse(Float.NaN));
  }

  private void requireVectors(StructField field, String name) {
    if (!(field.dataType() instanceof ArrayType array
        && array.elementType() instanceof NumericType)) {
      throw new UsageException(
          "Column '%s' of the queries is %s. It must be an array of numbers."
              .formatted(name, field.dataType().simpleString()));
    }
    ArrowSchemas.vectorSize(field, name).ifPresent(vectors::requireDimension);
  }

  /** For a filter that only Spark can apply, and that must still come first. */
  private Dataset<Row> measuredBySpark(List<Float> query) {
    Dataset<Row> rows = filtered();
    Column distance = functions.col(DISTANCE);
    return SessionFunctions.calling(
            spark,
            new DistanceFunction(
                new Distances(nearest.metric(), List.of(Distances.toArray(query)))),
            List.of(StoredColumns.column(vectors.name()).cast(DistanceFunction.VECTOR)),
            measured ->
                rows.select(
                    functions.col("*"),
                    functions.col(Results.ROW_ID),
                    Results.ADDRESS,
                    measured.as(DISTANCE)))
        .where(functions.not(distance.isNaN()).and(distance.geq(nearest.leastDistance())));
  }

  private Dataset<Row> filtered() {
    return SparkTable.read(spark, ref -> table).where(settings.prefilter().orElseThrow());
  }
}
