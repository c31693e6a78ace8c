package io.tensorlane.connector.lance.interop;

import io.tensorlane.connector.interop.CaseClasses;
import io.tensorlane.connector.interop.Plans;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.lance.table.SparkTable;
import io.tensorlane.connector.lance.table.StagedSparkTable;
import io.tensorlane.connector.lance.write.LanceWrite;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import scala.Some;
import scala.collection.immutable.Seq;

/** Looks at what a write to Lance reads, of which Spark tells the write nothing. */
public final class WriteSources extends SparkStrategy {
  public WriteSources() {}

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof V2WriteCommand command
        && command.table() instanceof DataSourceV2Relation target
        && (target.table() instanceof SparkTable || target.table() instanceof StagedSparkTable)) {
      SparkSession spark = SparkSession.active();
      for (Object field : CaseClasses.fields(plan)) {
        // An INSERT that reads its own table, which Spark also makes of a MERGE that only inserts.
        if (field instanceof Some<?> some
            && some.value() instanceof LanceWrite write
            && target.table() instanceof SparkTable table
            && write.isPlainAppendTo(table.snapshot(Map.of()).table())
            && reads(spark, command.query(), table)) {
          Some<LanceWrite> conditional =
              new Some<>(
                  write.afterReading(
                      table.snapshot(Map.of()),
                      command.query().exists(WriteSources::keepsUnmatched)));
          return ScalaCollections.toSeq(
              List.of(planLater(CaseClasses.replace(plan, field, conditional))));
        }
      }
      new CutNanos(spark).requireNoneIn(command.query());
    }
    return ScalaCollections.toSeq(List.of());
  }

  private static boolean keepsUnmatched(LogicalPlan plan) {
    return plan instanceof Join join && join.joinType().toString().equals("LeftAnti");
  }

  /** Within a statement, Spark resolves a name to one object. A cache holds an equal one. */
  @SuppressWarnings("ReferenceEquality")
  private static boolean reads(SparkSession spark, LogicalPlan query, SparkTable table) {
    return Plans.leaves(query)
        .anyMatch(
            leaf ->
                leaf instanceof InMemoryRelation rows
                    ? Plans.behind(spark, rows).stream()
                        .flatMap(Plans::leaves)
                        .anyMatch(
                            cached ->
                                cached instanceof DataSourceV2Relation read
                                    && table.equals(read.table()))
                    : leaf instanceof DataSourceV2ScanRelation scan
                        && scan.relation().table() == table);
  }
}
