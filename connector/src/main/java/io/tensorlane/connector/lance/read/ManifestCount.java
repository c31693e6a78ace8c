package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.CaseClasses;
import io.tensorlane.connector.interop.ScalaCollections;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Answers {@code COUNT(*)} of a whole table from its manifest. Spark's own pushdown cannot be used:
 * it presents {@code COUNT(DISTINCT 1)} as {@code COUNT(*)}. A session without this rule counts the
 * rows of a scan that reads no column.
 */
final class ManifestCount extends Rule<LogicalPlan> {

  /** It stands in for the scan, so that the plan still shows which table it reads. */
  private record OneRow(StructType readSchema) implements LocalScan {
    @Override
    public InternalRow[] rows() {
      return new InternalRow[] {new GenericInternalRow(readSchema.size())};
    }
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof Aggregate aggregate
        && aggregate.groupingExpressions().isEmpty()
        && belowEmptyProjection(aggregate.child()) instanceof DataSourceV2ScanRelation relation
        && relation.scan() instanceof LanceScan scan) {
      OptionalLong rows = scan.exactRows();
      List<NamedExpression> results = ScalaCollections.toList(aggregate.aggregateExpressions());
      if (rows.isPresent()
          && results.stream().allMatch(result -> needsOnlyCount((Expression) result))) {
        Literal count = new Literal(rows.getAsLong(), DataTypes.LongType);
        return new Project(
            ScalaCollections.toSeq(
                results.stream()
                    .map(result -> (NamedExpression) withCount((Expression) result, count))
                    .toList()),
            CaseClasses.replace(relation, scan, new OneRow(scan.readSchema())));
      }
    }
    return plan.mapChildren(this::apply);
  }

  private static LogicalPlan belowEmptyProjection(LogicalPlan plan) {
    return plan instanceof Project project && project.projectList().isEmpty()
        ? project.child()
        : plan;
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
