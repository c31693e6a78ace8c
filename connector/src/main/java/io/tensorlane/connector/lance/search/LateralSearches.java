package io.tensorlane.connector.lance.search;

import io.tensorlane.connector.interop.CaseClasses;
import io.tensorlane.connector.interop.ScalaCollections;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LateralSubquery;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LateralJoin;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.types.DataTypes;

/**
 * Spark turns a lateral join with a bare generator into a pass over the left rows, and then drops
 * those without a match even from a left join. So a search hides its generator under a filter, for
 * which Spark joins the rows with their distinct vectors. This rule uncovers it, as an outer one if
 * need be.
 */
public final class LateralSearches extends Rule<LogicalPlan> {
  public LateralSearches() {}

  static LogicalPlan hidden(LogicalPlan generator) {
    return new Filter(new Literal(true, DataTypes.BooleanType), generator);
  }

  @Override
  public LogicalPlan apply(LogicalPlan original) {
    if (original.analyzed()) {
      return original;
    }
    LogicalPlan plan = original.mapChildren(this::apply);
    if (!(plan instanceof LateralJoin join) || join.condition().isDefined()) {
      return plan;
    }
    LateralSubquery right = join.right();
    return uncovered(right.plan(), join.joinType().toString().equals("LeftOuter"))
        .<LogicalPlan>map(search -> CaseClasses.replace(join, right, right.withNewPlan(search)))
        .orElse(plan);
  }

  private static Optional<LogicalPlan> uncovered(LogicalPlan plan, boolean outer) {
    if (plan instanceof SubqueryAlias alias) {
      return uncovered(alias.child(), outer)
          .map(child -> alias.withNewChildren(ScalaCollections.toSeq(List.of(child))));
    }
    return plan instanceof Filter filter
            && filter.condition() instanceof Literal always
            && Boolean.TRUE.equals(always.value())
            && filter.child() instanceof Generate generate
            && ((Expression) generate.generator())
                .exists(
                    part ->
                        part instanceof ApplyFunctionExpression call
                            && call.function() instanceof NeighborsFunction)
        ? Optional.of(CaseClasses.copy(generate, field -> field instanceof Boolean ? outer : field))
        : Optional.empty();
  }
}
