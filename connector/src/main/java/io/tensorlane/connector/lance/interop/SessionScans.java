package io.tensorlane.connector.lance.interop;

import io.tensorlane.connector.interop.CaseClasses;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.V2ScanRelationPushDown;

/**
 * Reads a {@link SessionRelation} through the scan that every other name of a table has. Spark's
 * older interface would prune no struct, and push down no limit, sample or join key.
 */
public final class SessionScans extends Rule<LogicalPlan> {
  public SessionScans() {}

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.exists(SessionScans::isOlder) ? V2ScanRelationPushDown.apply(replace(plan)) : plan;
  }

  private static boolean isOlder(LogicalPlan plan) {
    return plan instanceof LogicalRelation leaf && leaf.relation() instanceof SessionRelation;
  }

  private static LogicalPlan replace(LogicalPlan plan) {
    if (!isOlder(plan)) {
      return plan.mapChildren(SessionScans::replace);
    }
    DataSourceV2Relation newer = ((SessionRelation) ((LogicalRelation) plan).relation()).asNewer();
    return CaseClasses.replace(newer, newer.output(), plan.output());
  }
}
