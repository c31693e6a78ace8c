package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.ReplaceTableExec;
import io.tensorlane.connector.interop.RoutedInsert;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.options.Option;
import io.tensorlane.format.tfrecord.NameMatching;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.command.CreateDataSourceTableAsSelectCommand;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/**
 * Plans the writes of TFRecord files, which would otherwise begin by destroying something, and
 * leave no schema. It also checks their options and columns, so that a mistake fails before any job
 * runs.
 */
final class WriteStrategy extends SparkStrategy {
  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    List<SparkPlan> planned = List.of();
    if (plan instanceof InsertIntoHadoopFsRelationCommand write
        && write.fileFormat() instanceof TfRecordFileFormat) {
      planned = List.of(new DataWritingCommandExec(routed(write), planLater(write.query())));
    } else if (plan instanceof CreateDataSourceTableAsSelectCommand create
        && TfRecordSource.isProviderOf(create.table())) {
      planned = ReplaceTableExec.of(create).stream().toList();
      if (!planned.isEmpty() && create.table().tableType().equals(CatalogTableType.MANAGED())) {
        requireWholeOverwrite(create.table());
      }
    }
    return ScalaCollections.toSeq(planned);
  }

  private static void requireWholeOverwrite(CatalogTable table) {
    Option<String> mode = TfRecordOptions.PARTITION_OVERWRITE_MODE;
    if (mode.find(ScalaCollections.toJavaMap(table.storage().properties()))
        .orElse("")
        .equalsIgnoreCase("dynamic")) {
      throw Option.invalid(
          mode.key(),
          "dynamic",
          "saveAsTable replaces the whole table. To keep its other partitions, set spark.sql.sources.partitionOverwriteMode=dynamic and use insertInto.");
    }
  }

  private static RoutedInsert routed(InsertIntoHadoopFsRelationCommand write) {
    SparkSession session = SparkSession.active();
    if (TfRecordOptions.TFDS.get(ScalaCollections.toJavaMap(write.options()))) {
      TfdsOptions options = TfdsOptions.parse(session, write);
      return RoutedInsert.withJob(
          write, (own, command, rows) -> new TfdsExport(own, command, options).run(rows));
    }
    NameMatching matching = NameMatching.of(session.sessionState().conf().caseSensitiveAnalysis());
    Set<String> partitionNames =
        ScalaCollections.toList(write.partitionColumns()).stream()
            .map(column -> matching.fold(column.name()))
            .collect(Collectors.toSet());
    StructField[] data =
        ScalaCollections.toList(write.outputColumns()).stream()
            .filter(column -> !partitionNames.contains(matching.fold(column.name())))
            .map(
                column ->
                    new StructField(column.name(), column.dataType(), true, column.metadata()))
            .toArray(StructField[]::new);

    Configuration hadoop = session.sessionState().newHadoopConfWithOptions(write.options());
    WriteOptions.parse(
        session, ScalaCollections.toJavaMap(write.options()), hadoop, new StructType(data));
    return RoutedInsert.withProtocol(write, WriteProtocol.class);
  }
}
