package io.tensorlane.connector.lance.interop;

import io.tensorlane.connector.interop.Callers;
import io.tensorlane.connector.interop.CaseClasses;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.table.SparkTable;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Lets a DataFrame bring new columns to a named table. Spark refuses those before any rule of a
 * session sees the write, unless the table takes all schemas. So it does until this rule has seen
 * whether the options ask for {@code mergeSchema}.
 */
public final class MergeSchemaWrites extends Rule<LogicalPlan> {
  private static final Pattern BY_NAME =
      Pattern.compile(
          Callers.SAVE_AS_TABLE + "|.*\\.DataFrameWriterV2\\.(append|overwritePartitions)");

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
    boolean merges =
        write.isByName()
            && CaseClasses.fields(plan).stream().anyMatch(MergeSchemaWrites::asksToMerge);
    return (LogicalPlan)
        write.withNewTable(
            CaseClasses.replace(
                relation,
                table,
                table.with(merges ? SparkTable.Matching.WRITER : SparkTable.Matching.SPARK)));
  }

  @SuppressWarnings("unchecked")
  private static boolean asksToMerge(Object field) {
    return field instanceof scala.collection.Map<?, ?> options
        && LanceOptions.MERGE_SCHEMA.get(
            ScalaCollections.toJavaMap((scala.collection.Map<String, String>) options));
  }
}
