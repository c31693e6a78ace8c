package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.lance.filter.Condition;
import io.tensorlane.connector.lance.filter.FilterTranslator;
import io.tensorlane.connector.lance.sdk.ScanRequest;
import io.tensorlane.connector.lance.sdk.Snapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.NullOrdering;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownTopN;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Takes over from Spark what Lance answers in the same way. */
public final class LanceScanBuilder
    implements SupportsPushDownRequiredColumns,
        SupportsPushDownV2Filters,
        SupportsPushDownLimit,
        SupportsPushDownTopN {
  /** Lance sorts in memory that Spark cannot account for. */
  private static final int MAX_TOP_ROWS = 10_000;

  private final SparkSession spark;
  private final Snapshot snapshot;
  private final ScanSettings settings;
  private final FilterTranslator translator;
  private final @Nullable Function<StructType, MicroBatchStream> streams;
  private final Map<Predicate, Condition> pushed = new LinkedHashMap<>();
  private StructType columns;
  private List<ScanRequest.SortKey> order = List.of();
  private long limit = ScanRequest.NO_LIMIT;

  public LanceScanBuilder(
      SparkSession spark, Snapshot snapshot, StructType schema, ScanSettings settings) {
    this(spark, snapshot, schema, settings, null);
  }

  /** The function makes a stream of some columns. */
  LanceScanBuilder(
      SparkSession spark,
      Snapshot snapshot,
      StructType schema,
      ScanSettings settings,
      @Nullable Function<StructType, MicroBatchStream> streams) {
    this.streams = streams;
    this.spark = spark;
    this.snapshot = snapshot;
    this.settings = settings;
    this.columns = schema;
    this.translator =
        new FilterTranslator(
            DeclaredSchema.unchangedColumns(schema, snapshot.schema().getFields()));
  }

  @Override
  public void pruneColumns(StructType required) {
    columns = required;
  }

  @Override
  public Predicate[] pushPredicates(Predicate[] predicates) {
    boolean mayFilter =
        settings.pushDownFilters() && StructGuard.canProtect(snapshot.schema().getFields());
    List<Predicate> left = new ArrayList<>();
    for (Predicate predicate : predicates) {
      Optional<Condition> condition =
          mayFilter ? translator.translate(predicate) : Optional.empty();
      condition.ifPresent(translated -> pushed.put(predicate, translated));
      if (condition.filter(Condition::exact).isEmpty()) {
        left.add(predicate);
      }
    }
    return left.toArray(Predicate[]::new);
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

  @Override
  public boolean pushTopN(SortOrder[] orders, int rows) {
    List<ScanRequest.SortKey> keys = new ArrayList<>();
    for (SortOrder key : orders) {
      if (!(key.expression() instanceof NamedReference column
          && translator.canSortBy(column.fieldNames()))) {
        return false;
      }
      keys.add(
          new ScanRequest.SortKey(
              column.fieldNames()[0],
              key.direction() == SortDirection.ASCENDING,
              key.nullOrdering() == NullOrdering.NULLS_FIRST));
    }
    if (rows > MAX_TOP_ROWS || limit != ScanRequest.NO_LIMIT || !pushLimit(rows)) {
      return false;
    }
    order = List.copyOf(keys);
    return true;
  }

  /** Each task applies the limit to its own rows. */
  @Override
  public boolean isPartiallyPushed() {
    return true;
  }

  @Override
  public Scan build() {
    Set<String> filterColumns =
        pushed.keySet().stream()
            .flatMap(predicate -> Arrays.stream(predicate.references()))
            .map(column -> column.fieldNames()[0])
            .collect(Collectors.toSet());
    String filter = pushed.isEmpty() ? null : Condition.all(List.copyOf(pushed.values())).sql();
    // Spark sorts again in any case, so it can do without.
    boolean skipsTopN =
        !order.isEmpty()
            && !StructGuard.atRisk(Projection.storedFields(columns, snapshot.schema().getFields()))
                .isEmpty();
    return new LanceScan(
        spark,
        snapshot,
        new Pushdown(
            columns,
            filter,
            filterColumns,
            skipsTopN ? List.of() : order,
            skipsTopN ? ScanRequest.NO_LIMIT : limit,
            null),
        settings,
        streams);
  }
}
