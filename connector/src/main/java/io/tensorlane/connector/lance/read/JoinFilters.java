package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.Plans;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.interop.SessionHooks;
import io.tensorlane.connector.interop.SharedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InSubquery;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.ListQuery;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import scala.Option;

/**
 * Gives a scan of wide rows, or one with partitions or a zone map, the keys of a small side that it
 * is joined with. Spark does so only where that side has a filter and is broadcast, which a list of
 * keys or the source of an upsert is not.
 */
final class JoinFilters extends Rule<LogicalPlan> {
  /** Narrower rows are read as fast as they are looked for. */
  private static final int LEAST_ROW_BYTES = 256;

  /** Finding the keys takes some jobs, which are worth this many times a file's opening. */
  private static final int LEAST_OPEN_COSTS = 8;

  /** The small side is shuffled once more, so the scan must be this many times as large. */
  private static final int LEAST_RATIO = 10;

  private static final int MAX_FILTERS = 3;

  /** A column of the scan, and the values that it must be among. */
  private record Key(Attribute column, Expression values) {}

  @Override
  public LogicalPlan apply(LogicalPlan original) {
    // Spark may make it a part of the outer query and optimize it again, which undoes a filter.
    if (original instanceof Subquery) {
      return original;
    }
    LogicalPlan plan = original.mapChildren(this::apply);
    if (!(plan instanceof Join join) || join.isStreaming() || join.condition().isEmpty()) {
      return plan;
    }
    // The sides whose rows without a match do not count.
    List<Integer> sides =
        switch (join.joinType().toString()) {
          case "Inner", "Cross", "LeftSemi" -> List.of(0, 1);
          case "RightOuter" -> List.of(0);
          case "LeftOuter", "LeftAnti" -> List.of(1);
          default -> List.of();
        };
    return sides.stream().flatMap(side -> filtered(join, side).stream()).findFirst().orElse(join);
  }

  private static Optional<LogicalPlan> filtered(Join join, int side) {
    List<LogicalPlan> sides = new ArrayList<>(ScalaCollections.toList(join.children()));
    LogicalPlan large = sides.get(side);
    LogicalPlan small = sides.get(1 - side);
    ScanChain chain = ScanChain.of(large).orElse(null);
    if (chain == null || small instanceof SharedRows || !isSmall(small, chain)) {
      return Optional.empty();
    }
    List<Key> keys =
        ScanChain.conjuncts(join.condition().get())
            .flatMap(part -> part instanceof EqualTo equal ? Stream.of(equal) : Stream.empty())
            .flatMap(
                equal ->
                    key(equal.left(), equal.right(), chain, small)
                        .or(() -> key(equal.right(), equal.left(), chain, small))
                        .stream())
            .filter(key -> pays(chain, key))
            .limit(MAX_FILTERS)
            .toList();
    if (keys.isEmpty()) {
      return Optional.empty();
    }

    SessionHooks.addStrategy(new SharedRows.Strategy());
    LogicalPlan shared =
        new SharedRows(
            new RebalancePartitions(
                ScalaCollections.toSeq(keys.stream().map(Key::values).toList()),
                small,
                Option.empty(),
                Option.empty()));
    Expression filter =
        keys.stream().map(key -> runtimeFilter(key, shared)).reduce(And::new).orElseThrow();
    sides.set(side, ScanChain.replace(large, new Filter(filter, chain.relation())));
    sides.set(1 - side, shared);
    return Optional.of(join.withNewChildren(ScalaCollections.toSeq(sides)));
  }

  private static boolean isSmall(LogicalPlan side, ScanChain chain) {
    double bytes = (double) chain.scan().estimateStatistics().sizeInBytes().orElseThrow();
    return SQLConf.get().dynamicPartitionPruningEnabled()
        && chain.scan().takesFilters()
        && (side.stats().sizeInBytes().toDouble() * LEAST_RATIO <= bytes
            // Spark knows no size of what PySpark's createDataFrame makes.
            || Plans.leaves(side)
                .allMatch(leaf -> leaf instanceof LogicalRDD || leaf instanceof LocalRelation));
  }

  private static boolean pays(ScanChain chain, Key key) {
    Statistics scan = chain.scan().estimateStatistics();
    double bytes = (double) scan.sizeInBytes().orElseThrow();
    return (bytes >= (double) SQLConf.get().filesOpenCostInBytes() * LEAST_OPEN_COSTS
            && bytes >= (double) scan.numRows().orElseThrow() * LEAST_ROW_BYTES)
        || ZonePruning.canPrune(chain.scan().snapshot(), key.column.name());
  }

  private static Optional<Key> key(
      Expression own, Expression other, ScanChain chain, LogicalPlan small) {
    // Python's integers are longs, so Spark often widens the column to compare it.
    boolean widened =
        own instanceof Cast cast
            && cast.dataType() instanceof IntegralType
            && cast.child().dataType() instanceof IntegralType
            && Cast.canUpCast(cast.child().dataType(), cast.dataType());
    // An expression of the other side might fail on a row that the join never looks at.
    if (!(withoutWidening(other) instanceof Attribute given && small.outputSet().contains(given))) {
      return Optional.empty();
    }
    return chain
        .scannedColumn(widened ? own.children().head() : own)
        .filter(column -> JoinKeys.canBeKey(column.dataType()))
        .map(
            column ->
                new Key(
                    column,
                    widened
                        ? new Cast(other, column.dataType(), Option.empty(), EvalMode.TRY())
                        : other));
  }

  private static Expression withoutWidening(Expression key) {
    return key instanceof Cast cast && Cast.canUpCast(cast.child().dataType(), cast.dataType())
        ? cast.child()
        : key;
  }

  /** Spark hands it to the scan, and does not apply it itself. So the list can be cut short. */
  private static Expression runtimeFilter(Key key, LogicalPlan small) {
    LogicalPlan values = Plans.distinct(key.values, new Filter(new IsNotNull(key.values), small));
    Literal most = new Literal(JoinKeys.MAX_KEYS + 1, DataTypes.IntegerType);
    return new DynamicPruningExpression(
        new InSubquery(
            ScalaCollections.toSeq(List.of(key.column)),
            new ListQuery(
                new GlobalLimit(most, new LocalLimit(most, values)),
                ScalaCollections.toSeq(List.of()),
                NamedExpression.newExprId(),
                1,
                ScalaCollections.toSeq(List.of()),
                Option.empty())));
  }
}
