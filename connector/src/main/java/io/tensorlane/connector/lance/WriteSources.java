package io.tensorlane.connector.lance;

import io.tensorlane.connector.interop.Plans;
import io.tensorlane.connector.interop.ScalaCollections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.collection.immutable.Seq;

/**
 * Looks at what a write to Lance reads, of which Spark tells the write nothing. It plans nothing.
 */
final class WriteSources extends SparkStrategy {
  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof V2WriteCommand write
        && write.table() instanceof DataSourceV2Relation target
        && (target.table() instanceof WritableTable || target.table() instanceof NewTable)) {
      SparkSession spark = SparkSession.active();
      if (target.table() instanceof WritableTable table
          && isReadFromCache(spark, table, write.query())) {
        table.noteReadFromCache();
      }
      new CutNanos(spark).requireNoneIn(write.query());
    }
    return ScalaCollections.toSeq(List.of());
  }

  private static boolean isReadFromCache(
      SparkSession spark, WritableTable table, LogicalPlan query) {
    return Plans.leaves(query)
        .flatMap(
            leaf ->
                leaf instanceof InMemoryRelation rows
                    ? Plans.behind(spark, rows).stream()
                    : Stream.empty())
        .flatMap(Plans::leaves)
        .anyMatch(leaf -> leaf instanceof DataSourceV2Relation read && table.equals(read.table()));
  }
}
