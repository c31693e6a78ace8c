package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.format.UsageException;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.datasources.v2.FileScan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Checks a write while it is still a plan. Spark shows a file format its options and schema only
 * after an overwrite has deleted the old files, so a mistyped option would cost the user that data.
 *
 * <p>It is an optimizer rule that changes no plan. The file format repeats the checks of options
 * and schema, for a write whose session was not the active one and so may lack the rule.
 */
final class WriteGuard extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof InsertIntoHadoopFsRelationCommand write
        && write.fileFormat() instanceof TfRecordFileFormat) {
      checkOptionsAndSchema(write);
      checkSourceSurvives(write);
    }
    return plan;
  }

  private static void checkOptionsAndSchema(InsertIntoHadoopFsRelationCommand write) {
    Set<String> partitionNames =
        ScalaCollections.toList(write.partitionColumns()).stream()
            .map(Attribute::name)
            .collect(Collectors.toSet());
    StructField[] data =
        ScalaCollections.toList(write.outputColumns()).stream()
            .filter(column -> !partitionNames.contains(column.name()))
            .map(column -> DataTypes.createStructField(column.name(), column.dataType(), true))
            .toArray(StructField[]::new);
    SparkSession session = SparkSession.active();
    Configuration hadoop = session.sessionState().newHadoopConfWithOptions(write.options());
    WriteOptions.parse(
        session, ScalaCollections.toJavaMap(write.options()), hadoop, new StructType(data));
  }

  private static void checkSourceSurvives(InsertIntoHadoopFsRelationCommand write) {
    if (write.mode() != SaveMode.Overwrite
        || write.dynamicPartitionOverwrite()
        || !write.staticPartitions().isEmpty()) {
      return;
    }
    String target = write.outputPath() + Path.SEPARATOR;
    Stream.concat(
            Stream.of(write.query()),
            ScalaCollections.toList(write.query().subqueriesAll()).stream())
        .flatMap(plan -> ScalaCollections.toList(plan.collectLeaves()).stream())
        .flatMap(leaf -> filesOf(leaf).stream())
        .flatMap(files -> ScalaCollections.toList(files.rootPaths()).stream())
        .filter(source -> (source + Path.SEPARATOR).startsWith(target))
        .findAny()
        .ifPresent(
            source -> {
              throw new UsageException(
                  "Cannot overwrite %s, because the query reads %s, which Spark would delete first. Write to another path."
                      .formatted(write.outputPath(), source));
            });
  }

  private static Optional<FileIndex> filesOf(LogicalPlan leaf) {
    if (leaf instanceof DataSourceV2ScanRelation relation
        && relation.scan() instanceof FileScan scan) {
      return Optional.of(scan.fileIndex());
    } else if (leaf instanceof LogicalRelation relation
        && relation.relation() instanceof HadoopFsRelation files) {
      return Optional.of(files.location());
    }
    return Optional.empty();
  }
}
