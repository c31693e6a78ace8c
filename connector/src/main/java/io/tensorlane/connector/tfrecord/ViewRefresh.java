package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.ScalaCollections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.command.RefreshTableCommand;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Lists the files of a temporary view again when it is refreshed. Spark only calls {@code
 * refresh()} on the view's plan, which a V2 relation ignores. This rule changes no plan.
 */
final class ViewRefresh extends Rule<LogicalPlan> {
  /** From a check of the analyzer up to the call that asked for the analysis. */
  private static final int FRAMES = 120;

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof RefreshTableCommand refresh) {
      SparkSession session = SparkSession.active();
      if (session.sessionState().catalog().isTempView(refresh.tableIdent())) {
        tablesOf(session.table(refresh.tableIdent().quotedString()).queryExecution().analyzed())
            .forEach(TfRecordTable::refresh);
      }
    }
    return plan;
  }

  /** {@code catalog.refreshTable} runs no command. All that shows of it is the view's analysis. */
  static void afterAnalysis(LogicalPlan plan) {
    if (!(plan instanceof SubqueryAlias alias
        && alias.child() instanceof View view
        && view.isTempView())) {
      return;
    }
    List<TfRecordTable> tables = tablesOf(view);
    if (!tables.isEmpty()) {
      List<String> callers = Callers.nearest(FRAMES);
      if (callers.stream()
              .anyMatch(
                  caller ->
                      caller.matches(
                          "org\\.apache\\.spark\\.sql\\..*\\.Catalog(Impl)?\\.refreshTable"))
          && !callers.contains(RefreshTableCommand.class.getName() + ".run")) {
        tables.forEach(TfRecordTable::refresh);
      }
    }
  }

  private static List<TfRecordTable> tablesOf(LogicalPlan view) {
    return Stream.concat(Stream.of(view), ScalaCollections.toList(view.subqueriesAll()).stream())
        .flatMap(plan -> ScalaCollections.toList(plan.collectLeaves()).stream())
        .flatMap(
            leaf ->
                leaf instanceof DataSourceV2Relation relation
                        && relation.table() instanceof TfRecordTable table
                    ? Stream.of(table)
                    : Stream.empty())
        .toList();
  }
}
