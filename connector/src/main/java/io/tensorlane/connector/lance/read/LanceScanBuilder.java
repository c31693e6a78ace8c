package io.tensorlane.connector.lance.read;

import io.tensorlane.lance.scan.Filter;
import io.tensorlane.lance.scan.ScanSpec;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Takes over from Spark what Lance answers in the same way. {@link RowHints} adds the rest. */
public final class LanceScanBuilder
    implements SupportsPushDownRequiredColumns, SupportsPushDownV2Filters, SupportsPushDownLimit {
  private final SparkSession spark;
  private final Snapshot snapshot;
  private final ScanSettings settings;
  private final List<Field> filterable;
  private final @Nullable Function<StructType, MicroBatchStream> streams;
  private final List<Expression> conditions = new ArrayList<>();
  private Filter filter = Filter.NONE;
  private StructType columns;
  private long limit = ScanSpec.NO_LIMIT;

  public LanceScanBuilder(
      SparkSession spark, Snapshot snapshot, StructType schema, Map<String, String> options) {
    this(spark, snapshot, schema, options, null);
  }

  /** The function makes a stream of some columns. */
  public LanceScanBuilder(
      SparkSession spark,
      Snapshot snapshot,
      StructType schema,
      Map<String, String> options,
      @Nullable Function<StructType, MicroBatchStream> streams) {
    this.streams = streams;
    this.spark = spark;
    this.snapshot = snapshot;
    this.settings = ScanSettings.parse(options);
    this.columns = schema;
    this.filterable =
        settings.pushDownFilters()
            ? DeclaredSchema.unchangedColumns(schema, snapshot.fields())
            : List.of();
  }

  @Override
  public void pruneColumns(StructType required) {
    columns = required;
  }

  @Override
  public Predicate[] pushPredicates(Predicate[] predicates) {
    PushedFilter more = PushedFilter.of(List.of(predicates), filterable);
    filter = filter.and(more.filter());
    conditions.addAll(more.conditions());
    return more.left().toArray(Predicate[]::new);
  }

  /** Spark only logs these, and fails to print some. The scan's description has the filter. */
  @Override
  public Predicate[] pushedPredicates() {
    return new Predicate[0];
  }

  @Override
  public boolean pushLimit(int rows) {
    // For Lance a limit of 0 is none.
    if (rows > 0) {
      limit = Math.min(limit, rows);
    }
    return rows > 0;
  }

  /** Each task applies the limit to its own rows. */
  @Override
  public boolean isPartiallyPushed() {
    return true;
  }

  @Override
  public LanceScan build() {
    Projection projection = Projection.of(columns, snapshot.fields());
    ScanSpec spec =
        ScanSpec.of(snapshot.version(), projection.fields()).withFilter(filter).withLimit(limit);
    return new LanceScan(spark, snapshot, projection, spec, settings, streams)
        .with(Selection.ALL.withFilter(conditions));
  }
}
