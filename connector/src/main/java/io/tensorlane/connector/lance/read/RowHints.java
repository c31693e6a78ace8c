package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.ScalaCollections;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Tells a Lance scan of the filters and top rows above it. Spark's own pushdown offers only some
 * kinds of conditions and sort keys.
 */
final class RowHints extends Rule<LogicalPlan> {
  /** A task holds their sort keys in memory. */
  private static final int MAX_TOP_ROWS = 100_000;

  @Override
  public LogicalPlan apply(LogicalPlan original) {
    LogicalPlan plan = original.mapChildren(this::apply);
    Optional<LogicalPlan> told = Optional.empty();
    if (plan instanceof Filter filter) {
      told = filtered(filter);
    } else if (plan instanceof LocalLimit limit
        && limit.limitExpr() instanceof Literal literal
        && literal.value() instanceof Integer rows
        && rows > 0
        && rows <= MAX_TOP_ROWS) {
      told = ranked(limit, rows);
    }
    return told.orElse(plan);
  }

  private static Optional<LogicalPlan> filtered(Filter filter) {
    return ScanChain.of(filter.child())
        .filter(chain -> chain.scan().takesFilters() && filter.condition().deterministic())
        .map(
            chain ->
                chain.select(
                    filter,
                    chain
                        .scan()
                        .selection()
                        .withHints(
                            ScanChain.conjuncts(filter.condition())
                                .flatMap(part -> chain.resolve(part).stream())
                                .toList())));
  }

  private static Optional<LogicalPlan> ranked(LocalLimit limit, int rows) {
    LogicalPlan below = limit.child() instanceof Project project ? project.child() : limit.child();
    if (!(below instanceof Sort sort && sort.global())) {
      return Optional.empty();
    }
    return ScanChain.of(sort.child())
        .filter(chain -> chain.hinted() && chain.scan().canDropRows())
        .flatMap(
            chain -> {
              List<SortOrder> order =
                  ScalaCollections.toList(sort.order()).stream()
                      .flatMap(key -> chain.resolve(key).stream())
                      .map(SortOrder.class::cast)
                      .toList();
              Selection top = chain.scan().selection().withTop(new Selection.Top(order, rows));
              return order.size() == sort.order().size()
                  ? Optional.of(chain.select(limit, top))
                  : Optional.empty();
            });
  }
}
