package io.tensorlane.connector.lance.search;

import io.tensorlane.connector.interop.GivenTable;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.interop.SessionFunctions;
import io.tensorlane.connector.lance.read.ExactFilter;
import io.tensorlane.connector.lance.read.SearchTable;
import io.tensorlane.connector.lance.read.SnapshotTable;
import io.tensorlane.connector.lance.sdk.Indexes;
import io.tensorlane.connector.lance.sdk.Metric;
import io.tensorlane.connector.lance.sdk.Nearest;
import io.tensorlane.connector.lance.sdk.SearchDistances;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.sdk.VectorIndex;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.ArrowSchemas;
import io.tensorlane.format.arrow.Names;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Plans a search of one version of a table. Making it checks all but the query. */
public final class Search {
  private static final String NEIGHBOR = "neighbor";

  /** With 1, an IVF_PQ index misses most of the neighbours. */
  private static final int QUANTIZED_REFINE_FACTOR = 10;

  private final SparkSession spark;
  private final Snapshot table;
  private final SearchSettings settings;
  private final VectorColumn vectors;
  private final List<String> selected;
  private final Nearest nearest;

  public Search(SparkSession spark, Snapshot table, SearchSettings settings) {
    this.spark = spark;
    this.table = table;
    this.settings = settings;
    Field column = StoredColumns.findKey(spark, table, settings.column());
    vectors = VectorColumn.of(column, table.version());
    List<String> names = Names.of(table.schema().getFields());
    requireUnused(names, Nearest.DISTANCE, "The Lance table " + table.version());
    selected =
        settings.selected().isEmpty()
            ? names
            : settings.selected().stream()
                .map(name -> StoredColumns.find(spark, table, name).getName())
                .distinct()
                .toList();

    Optional<VectorIndex> index = Indexes.find(table.version(), vectors.name());
    Optional<Metric> indexed = index.map(VectorIndex::metric);
    int refineFactor =
        settings
            .refineFactor()
            .orElse(index.filter(VectorIndex::quantized).isPresent() ? QUANTIZED_REFINE_FACTOR : 1);
    Metric metric =
        settings
            .metric()
            .or(() -> indexed)
            .or(() -> SearchDistances.recorded(column))
            .orElse(Metric.L2);
    // Lance reserves memory for as many candidates as it is asked for.
    long most = Math.max(1, table.rows());
    int rows = (int) Math.min(settings.rows(), most);
    nearest =
        new Nearest(
            vectors.name(),
            List.of(),
            rows,
            metric,
            index.filter(found -> found.usable() && found.metric() == metric).isPresent(),
            settings.probes(),
            (int) Math.min(refineFactor, (most + rows - 1) / rows));
  }

  /** The nearest rows of the whole table, in order, with their distances. */
  public Dataset<Row> nearestTo(List<? extends @Nullable Number> values) {
    List<Float> query = vectors.query(values, nearest.metric());
    Dataset<Row> candidates =
        exactFilter()
            .map(
                filter ->
                    GivenTable.read(
                        spark, new SearchTable(spark, table, nearest.to(query), filter)))
            .orElseGet(() -> measuredBySpark(query));
    Column distance = functions.col(Nearest.DISTANCE);
    return candidates
        .select(
            Stream.concat(selected.stream().map(StoredColumns::column), Stream.of(distance))
                .toArray(Column[]::new))
        .where(distance.isNotNull().and(functions.not(distance.isNaN())))
        .orderBy(distance)
        .limit(nearest.rows());
  }

  /** Each query beside each of its nearest rows. */
  public Dataset<Row> join(Dataset<Row> queries, String queryColumn) {
    requireUnused(List.of(queries.columns()), NEIGHBOR, "The DataFrame of queries");
    requireUnused(List.of(queries.columns()), Nearest.DISTANCE, "The DataFrame of queries");
    Column query = vectorsOf(queries, queryColumn);
    ExactFilter filter =
        exactFilter()
            .orElseThrow(
                () ->
                    new UsageException(
                        "Lance cannot apply the filter '%s' before each search of a join. Compare top-level columns with constants, or store the condition as a column."
                            .formatted(settings.filter().orElseThrow())));
    SearchTable search = new SearchTable(spark, table, nearest, filter);
    StructType all = search.schema();
    StructType columns =
        new StructType(
            Stream.concat(selected.stream(), Stream.of(Nearest.DISTANCE))
                .map(all::apply)
                .toArray(StructField[]::new));
    Column found = functions.col(NEIGHBOR);
    return SessionFunctions.calling(
            queries.sparkSession(),
            new NeighborsFunction(search.neighbors(columns), columns, vectors, nearest.metric()),
            query,
            neighbors -> queries.withColumn(NEIGHBOR, functions.explode(neighbors)))
        .withColumn(Nearest.DISTANCE, found.getField(Nearest.DISTANCE))
        .withColumn(NEIGHBOR, found.dropFields(ScalaCollections.toSeq(List.of(Nearest.DISTANCE))));
  }

  private Column vectorsOf(Dataset<Row> queries, String name) {
    Column column =
        List.of(queries.columns()).contains(name)
            ? StoredColumns.column(name)
            : functions.col(name);
    StructField field = queries.select(column).schema().fields()[0];
    if (!(field.dataType() instanceof ArrayType array
        && array.elementType() instanceof NumericType)) {
      throw new UsageException(
          "Column '%s' of the queries is %s. It must be an array of numbers."
              .formatted(name, field.dataType().simpleString()));
    }
    ArrowSchemas.vectorSize(field, name).ifPresent(vectors::requireDimension);
    return column.cast(DistanceFunction.VECTOR);
  }

  private Optional<ExactFilter> exactFilter() {
    return settings.filter().isEmpty() ? Optional.of(ExactFilter.NONE) : ExactFilter.of(filtered());
  }

  /** For a filter that only Spark can apply, and that must still come first. */
  private Dataset<Row> measuredBySpark(List<Float> query) {
    Dataset<Row> rows = filtered();
    return SessionFunctions.calling(
        spark,
        new DistanceFunction(query, nearest.metric()),
        StoredColumns.column(vectors.name()).cast(DistanceFunction.VECTOR),
        distance -> rows.withColumn(Nearest.DISTANCE, distance));
  }

  private Dataset<Row> filtered() {
    return SnapshotTable.read(spark, table).where(settings.filter().orElseThrow());
  }

  private static void requireUnused(List<String> names, String added, String owner) {
    if (names.stream().anyMatch(added::equalsIgnoreCase)) {
      throw new UsageException(
          "%s has a column '%s', and the search adds one of that name. Rename it."
              .formatted(owner, added));
    }
  }
}
