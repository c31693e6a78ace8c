package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.tfrecord.NameMatching;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Checks a write while it is still a plan. Spark shows a file format its options and schema only
 * after an overwrite has deleted the old files, so a mistyped option would cost the user that data.
 *
 * <p>It is an optimizer rule that changes no plan. A session that has never been the active one may
 * lack it. The file format then makes the same checks of options and schema, but after the delete.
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
    SparkSession session = SparkSession.active();
    NameMatching matching = NameMatching.of(session.sessionState().conf().caseSensitiveAnalysis());
    Set<String> partitionNames =
        ScalaCollections.toList(write.partitionColumns()).stream()
            .map(column -> matching.fold(column.name()))
            .collect(Collectors.toSet());
    StructField[] data =
        ScalaCollections.toList(write.outputColumns()).stream()
            .filter(column -> !partitionNames.contains(matching.fold(column.name())))
            .map(column -> DataTypes.createStructField(column.name(), column.dataType(), true))
            .toArray(StructField[]::new);

    Configuration hadoop = session.sessionState().newHadoopConfWithOptions(write.options());
    WriteOptions.parse(
        session, ScalaCollections.toJavaMap(write.options()), hadoop, new StructType(data));
  }

  private static void checkSourceSurvives(InsertIntoHadoopFsRelationCommand write) {
    if (write.mode() != SaveMode.Overwrite || write.dynamicPartitionOverwrite()) {
      return;
    }
    String target = write.outputPath() + Path.SEPARATOR;
    SourcePaths.of(write.query())
        .filter(source -> (source + Path.SEPARATOR).startsWith(target))
        .findAny()
        .ifPresent(
            source -> {
              throw new UsageException(
                  "Cannot overwrite %s, because the query reads %s, which Spark would delete first. Write to another path."
                      .formatted(write.outputPath(), source));
            });
  }
}
