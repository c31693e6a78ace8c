package io.tensorlane.connector.lance;

import io.tensorlane.connector.interop.Plans;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.lance.read.ReadableTable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.command.RefreshTableCommand;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.collection.immutable.Seq;
import scala.runtime.BoxedUnit;

/**
 * Refreshes the Lance tables under a temporary view. Spark does that only for its own file sources.
 */
final class ViewRefresh extends SparkStrategy {
  /** For {@code REFRESH TABLE}, which it leaves to Spark to plan. */
  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof RefreshTableCommand command) {
      SparkSession.active()
          .sessionState()
          .catalog()
          .getLocalOrGlobalTempView(command.tableIdent())
          .foreach(ViewRefresh::refresh);
    }
    return ScalaCollections.toSeq(List.of());
  }

  /** For {@code catalog.refreshTable}, which has no plan of its own, and only analyzes the view. */
  static BoxedUnit check(LogicalPlan analyzed) {
    if (analyzed instanceof SubqueryAlias alias
        && alias.child() instanceof View view
        && !tablesUnder(view).isEmpty()
        && Caller.REFRESH_TABLE.isAsking()) {
      refresh(view);
    }
    return BoxedUnit.UNIT;
  }

  private static BoxedUnit refresh(LogicalPlan view) {
    tablesUnder(view).forEach(ReadableTable::refresh);
    return BoxedUnit.UNIT;
  }

  private static List<ReadableTable> tablesUnder(LogicalPlan view) {
    return Plans.leaves(view)
        .flatMap(
            leaf ->
                leaf instanceof DataSourceV2Relation relation
                        && relation.table() instanceof ReadableTable table
                    ? Stream.of(table)
                    : Stream.empty())
        .toList();
  }
}
