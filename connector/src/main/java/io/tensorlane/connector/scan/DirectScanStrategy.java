package io.tensorlane.connector.scan;

import io.tensorlane.connector.interop.ScalaCollections;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import scala.collection.immutable.Seq;

/**
 * Plans a scan without the copy that Spark puts above every row-based V2 scan to make its rows
 * {@code UnsafeRow}s, when ours already are. The copy goes field by field, and on a wide schema its
 * generated method is too large for the JVM to compile.
 */
public final class DirectScanStrategy extends SparkStrategy {
  public DirectScanStrategy() {}

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    LogicalPlan source = plan instanceof Project project ? project.child() : plan;
    if (!(source instanceof DataSourceV2ScanRelation relation
        && relation.scan() instanceof UnsafeRowScan scan
        && scan.givesUnsafeRows())) {
      return ScalaCollections.toSeq(List.of());
    }
    // Spark still builds the scan node, whose constructor differs between its versions.
    return ScalaCollections.toSeq(
        ScalaCollections.toList(SparkSession.active().sessionState().planner().strategies())
            .stream()
            .filter(strategy -> !(strategy instanceof DirectScanStrategy))
            .flatMap(strategy -> ScalaCollections.toList(strategy.apply(plan)).stream())
            .limit(1)
            .map(DirectScanStrategy::withoutCopy)
            .toList());
  }

  private static SparkPlan withoutCopy(SparkPlan plan) {
    return plan instanceof ProjectExec copy
            && copy.child() instanceof BatchScanExec scan
            && copy.projectList().equals(scan.output())
        ? scan
        : plan;
  }
}
