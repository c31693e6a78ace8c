package io.tensorlane.connector.interop;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.command.RefreshTableCommand;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.runtime.BoxedUnit;

/**
 * Refreshes our tables under a temporary view. Spark only calls {@code refresh()} on the view's
 * plan, which a V2 relation ignores. This rule changes no plan.
 */
public final class ViewRefresh extends Rule<LogicalPlan> {
  /** A table that holds on to a listing or a version. */
  public interface Refreshable {
    /** Moves on to what loading the table again would give. */
    void refresh();
  }

  private static final Pattern CATALOG_CALL =
      Pattern.compile("org\\.apache\\.spark\\.sql\\..*\\.Catalog(Impl)?\\.refreshTable");

  public ViewRefresh() {}

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof RefreshTableCommand refresh) {
      SparkSession session = SparkSession.active();
      if (session.sessionState().catalog().isTempView(refresh.tableIdent())) {
        tablesOf(session.table(refresh.tableIdent().quotedString()).queryExecution().analyzed())
            .forEach(Refreshable::refresh);
      }
    }
    return plan;
  }

  /** {@code catalog.refreshTable} runs no command. All that shows of it is the view's analysis. */
  public static BoxedUnit afterAnalysis(LogicalPlan plan) {
    if (plan instanceof SubqueryAlias alias
        && alias.child() instanceof View view
        && view.isTempView()) {
      List<Refreshable> tables = tablesOf(view);
      List<String> callers = tables.isEmpty() ? List.of() : Callers.nearest(Integer.MAX_VALUE);
      if (callers.stream().anyMatch(CATALOG_CALL.asMatchPredicate())
          && !callers.contains(RefreshTableCommand.class.getName() + ".run")) {
        tables.forEach(Refreshable::refresh);
      }
    }
    return BoxedUnit.UNIT;
  }

  private static List<Refreshable> tablesOf(LogicalPlan view) {
    return Plans.leaves(view)
        .flatMap(
            leaf ->
                leaf instanceof DataSourceV2Relation relation
                        && relation.table() instanceof Refreshable table
                    ? Stream.of(table)
                    : Stream.empty())
        .toList();
  }
}
