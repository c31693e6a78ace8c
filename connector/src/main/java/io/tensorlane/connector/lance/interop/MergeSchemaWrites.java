package io.tensorlane.connector.lance.interop;

import io.tensorlane.connector.interop.Callers;
import io.tensorlane.connector.interop.CaseClasses;
import io.tensorlane.connector.interop.Catalogs;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.lance.catalog.SessionCommands;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.table.SparkTable;
import io.tensorlane.connector.lance.write.SchemaMerge;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.connector.lance.write.WriteRequest;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.StructType;

/**
 * Lets a DataFrame bring new columns to a named table. Spark refuses those before any rule of a
 * session sees the write, unless the table takes all schemas. So it does until this rule has seen
 * whether the options ask for {@code mergeSchema}.
 */
public final class MergeSchemaWrites extends Rule<LogicalPlan> {
  private static final Pattern BY_NAME =
      Pattern.compile(
          Callers.SAVE_AS_TABLE
              + "|.*\\.DataFrameWriterV2\\.(append|overwrite|overwritePartitions)");

  /** For a table that a catalog has just loaded. */
  public static SparkTable prepare(SparkSession spark, SparkTable table) {
    return Extended.has(spark) && Callers.isIn(BY_NAME)
        ? table.with(SparkTable.Matching.UNDECIDED)
        : table;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof V2WriteCommand write
        && write.table() instanceof DataSourceV2Relation relation
        && relation.table() instanceof SparkTable table
        && table.matching() == SparkTable.Matching.UNDECIDED)) {
      return plan;
    }
    Map<String, String> options = optionsOf(plan);
    boolean merges = write.isByName() && LanceOptions.MERGE_SCHEMA.get(options);
    if (merges && relation.catalog().exists(catalog -> catalog.name().equals(Catalogs.SESSION))) {
      addToMetastore(relation, table, write.query().schema(), options);
    }
    return (LogicalPlan)
        write.withNewTable(
            CaseClasses.replace(
                relation,
                table,
                table.with(merges ? SparkTable.Matching.WRITER : SparkTable.Matching.SPARK)));
  }

  /** The session catalog lists the columns, and is told of no write. */
  private static void addToMetastore(
      DataSourceV2Relation relation,
      SparkTable table,
      StructType given,
      Map<String, String> options) {
    Snapshot before = table.snapshot(Map.of());
    List<TableChange> changes = SchemaMerge.changes(relation.schema(), given);
    if (!changes.isEmpty() && Locations.onBranch(before.table(), options).isMain()) {
      SchemaMerge.before(
          new WriteRequest(before.table(), given, WriteMode.APPEND, options),
          before,
          /* isAppend= */ false);
      SessionCommands.alter(
          (TableCatalog) relation.catalog().get(), relation.identifier().get(), changes);
      table.refresh();
    }
  }

  @SuppressWarnings("unchecked")
  private static Map<String, String> optionsOf(LogicalPlan write) {
    return CaseClasses.fields(write).stream()
        .filter(scala.collection.Map.class::isInstance)
        .map(options -> ScalaCollections.toJavaMap((scala.collection.Map<String, String>) options))
        .findAny()
        .orElse(Map.of());
  }
}
