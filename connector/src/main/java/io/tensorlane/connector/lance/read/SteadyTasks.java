package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.CaseClasses;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/**
 * Spark seeds its random numbers, and counts its increasing ids, for each task. Beneath those, a
 * scan must have the same tasks whichever columns are selected, or a split's halves would overlap.
 */
final class SteadyTasks extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan instanceof Sample || !plan.expressions().forall(MergeRowNumbers::ignoresOtherRows)
        ? steady(plan)
        : plan.mapChildren(this::apply);
  }

  private static LogicalPlan steady(LogicalPlan plan) {
    return plan instanceof DataSourceV2ScanRelation relation
            && relation.scan() instanceof LanceScan scan
        ? CaseClasses.replace(relation, scan, scan.withSteadyTasks())
        : plan.mapChildren(SteadyTasks::steady);
  }
}
