package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.CaseClasses;
import io.tensorlane.connector.interop.ScalaCollections;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;

/**
 * Gives the splits of a TensorFlow Datasets folder to catalog tables, queries on a path and
 * streams.
 */
final class TfdsRelations extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof LogicalRelation relation
        && relation.relation() instanceof HadoopFsRelation files
        && files.fileFormat() instanceof TfRecordFileFormat
        && !(files.location() instanceof TfdsIndex)) {
      ReadContext context =
          ReadContext.of(files.sparkSession(), ScalaCollections.toJavaMap(files.options()));
      if (!(files.location() instanceof PartitioningAwareFileIndex listed)) {
        // The catalog lists its partitions later. This refuses the option split.
        Optional<TfdsListing> unused = TfdsListing.of(context, List.of());
        return plan;
      }
      return TfdsIndex.over(listed, context, Optional.of(files.dataSchema()))
          .<LogicalPlan>map(
              index ->
                  CaseClasses.replace(
                      relation,
                      files,
                      new HadoopFsRelation(
                          index,
                          index.partitionSchema(),
                          index.dataColumns(files.dataSchema()),
                          files.bucketSpec(),
                          files.fileFormat(),
                          files.options(),
                          files.sparkSession())))
          .orElse(plan);
    }
    return plan.mapChildren(this::apply);
  }
}
