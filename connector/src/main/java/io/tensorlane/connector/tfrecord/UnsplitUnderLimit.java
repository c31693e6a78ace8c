package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.CaseClasses;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.plans.logical.Tail;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/**
 * Has each file read from its start where its rows go straight to a limit. Only the task before can
 * tell that a split began at a real record. Under a limit that task would have to read on to its
 * end for nothing else, and under a tail it does not run.
 */
final class UnsplitUnderLimit extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return rewrite(plan, false);
  }

  private static LogicalPlan rewrite(LogicalPlan plan, boolean limited) {
    LogicalPlan unsplit = null;
    if (limited
        && plan instanceof DataSourceV2ScanRelation relation
        && relation.scan() instanceof TfRecordScan scan) {
      unsplit = CaseClasses.replace(relation, scan, scan.unsplit());
    } else if (limited
        && plan instanceof LogicalRelation relation
        && relation.relation() instanceof HadoopFsRelation files
        && files.fileFormat() instanceof TfRecordFileFormat) {
      unsplit =
          CaseClasses.replace(
              relation,
              files,
              new HadoopFsRelation(
                  files.location(),
                  files.partitionSchema(),
                  files.dataSchema(),
                  files.bucketSpec(),
                  new TfRecordFileFormat(false),
                  files.options(),
                  files.sparkSession()));
    }
    if (unsplit != null) {

      return unsplit;
    }
    boolean limitsChildren =
        plan instanceof LocalLimit
            || plan instanceof GlobalLimit
            || plan instanceof Tail
            || (limited && passesRowsOn(plan));
    return plan.mapChildren(child -> rewrite(child, limitsChildren));
  }

  private static boolean passesRowsOn(LogicalPlan plan) {
    return plan instanceof Project
        || plan instanceof Filter
        || plan instanceof Union
        || plan instanceof Generate
        || plan instanceof Sample
        || plan instanceof Offset
        || (plan instanceof Repartition coalesce && !coalesce.shuffle());
  }
}
