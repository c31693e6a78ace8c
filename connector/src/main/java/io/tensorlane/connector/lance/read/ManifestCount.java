package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.ScalaCollections;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.DataTypes;

/**
 * Answers {@code COUNT(*)} of a whole table from its manifest. Spark's own pushdown cannot be used:
 * it presents {@code COUNT(DISTINCT 1)} as {@code COUNT(*)}. A session without this rule counts the
 * rows of a scan that reads no column.
 */
public final class ManifestCount extends Rule<LogicalPlan> {
  public ManifestCount() {}

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof Aggregate aggregate && aggregate.groupingExpressions().isEmpty()) {
      OptionalLong rows = knownRows(aggregate.child());
      List<NamedExpression> results = ScalaCollections.toList(aggregate.aggregateExpressions());
      if (rows.isPresent()
          && results.stream().allMatch(result -> needsOnlyCount((Expression) result))) {
        Literal count = new Literal(rows.getAsLong(), DataTypes.LongType);
        return new Project(
            ScalaCollections.toSeq(
                results.stream()
                    .map(result -> (NamedExpression) withCount((Expression) result, count))
                    .toList()),
            new OneRowRelation());
      }
    }
    return plan.mapChildren(this::apply);
  }

  private static OptionalLong knownRows(LogicalPlan plan) {
    LogicalPlan source =
        plan instanceof Project project && project.projectList().isEmpty() ? project.child() : plan;
    return source instanceof DataSourceV2ScanRelation relation
            && relation.scan() instanceof LanceScan scan
        ? scan.exactRows()
        : OptionalLong.empty();
  }

  private static boolean needsOnlyCount(Expression expression) {
    if (expression instanceof AggregateExpression aggregate) {
      return !aggregate.isDistinct()
          && aggregate.filter().isEmpty()
          && aggregate.aggregateFunction() instanceof Count count
          && ScalaCollections.toList(count.children()).stream()
              .allMatch(counted -> counted instanceof Literal constant && !constant.nullable());
    }
    return !(expression instanceof Attribute)
        && ScalaCollections.toList(expression.children()).stream()
            .allMatch(ManifestCount::needsOnlyCount);
  }

  private static Expression withCount(Expression expression, Literal count) {
    return expression instanceof AggregateExpression
        ? count
        : expression.mapChildren(child -> withCount(child, count));
  }
}
