package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.ScalaCollections;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import scala.Option;

/**
 * Marks the column in which MERGE numbers the target's rows. It only tells them apart, so unlike a
 * user's numbers it does not care which other rows a task gives.
 */
final class MergeRowNumbers extends Rule<LogicalPlan> {
  private static final TreeNodeTag<Boolean> MARK = new TreeNodeTag<>("tensorlane.mergeRowNumber");

  /** Whether its value for a row depends on that row alone, as far as anyone can see. */
  static boolean ignoresOtherRows(Expression column) {
    return column.deterministic() || column.getTagValue(MARK).isDefined();
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    Option<LogicalPlan> found = plan.find(MergeRows.class::isInstance);
    if (found.isDefined() && found.get() instanceof MergeRows merge && merge.checkCardinality()) {
      merge
          .child()
          .output()
          .find(column -> column.name().equals(MergeRows.ROW_ID()))
          .foreach(number -> mark(merge, number));
    }
    return plan;
  }

  private static boolean mark(LogicalPlan plan, Attribute number) {
    for (Expression column : ScalaCollections.toList(plan.expressions())) {
      if (column instanceof Alias alias && alias.exprId().equals(number.exprId())) {
        alias.setTagValue(MARK, true);
        return true;
      }
    }
    return plan.children().exists(child -> mark(child, number));
  }
}
