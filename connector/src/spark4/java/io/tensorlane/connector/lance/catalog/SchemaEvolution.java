package io.tensorlane.connector.lance.catalog;

import io.tensorlane.connector.interop.CaseClasses;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.lance.table.SparkTable;
import io.tensorlane.connector.lance.write.SchemaMerge;
import io.tensorlane.format.arrow.Names;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.InsertStarAction;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.UpdateStarAction;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * {@code MERGE WITH SCHEMA EVOLUTION}, which Spark 4.0 would run as a plain MERGE. Before the
 * statement is resolved, the table gets the source's new columns and struct fields that it assigns.
 */
public final class SchemaEvolution extends Rule<LogicalPlan> {
  private final SparkSession spark;

  private SchemaEvolution(SparkSession spark) {
    this.spark = spark;
  }

  public static void inject(SparkSessionExtensions extensions) {
    extensions.injectHintResolutionRule(SchemaEvolution::new);
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return evolved(plan, UnaryOperator.identity());
  }

  /** The function puts a query under the statement's WITH clauses. */
  private LogicalPlan evolved(LogicalPlan plan, UnaryOperator<LogicalPlan> inScope) {
    if (plan instanceof WithCTE with) {
      LogicalPlan inner = evolved(with.plan(), query -> inScope.apply(with.withNewPlan(query)));
      return inner.fastEquals(with.plan()) ? plan : with.withNewPlan(inner);
    }
    if (!(plan instanceof MergeIntoTable merge
        && merge.withSchemaEvolution()
        && TableReferences.relationOf(spark.sessionState().analyzer().execute(merge.targetTable()))
            instanceof DataSourceV2Relation target
        && target.table() instanceof SparkTable
        && target.catalog().isDefined())) {
      return plan;
    }
    LogicalPlan source =
        spark.sessionState().analyzer().execute(inScope.apply(merge.sourceTable()));
    if (!source.resolved()) {
      return plan;
    }
    List<Expression> actions =
        Stream.of(merge.matchedActions(), merge.notMatchedActions())
            .<Expression>flatMap(some -> ScalaCollections.toList(some).stream())
            .toList();
    StructType assigned =
        DataTypes.createStructType(
            Stream.of(source.schema().fields())
                .filter(
                    column -> actions.stream().anyMatch(action -> assigns(action, column.name())))
                .toList());
    List<TableChange> changes = SchemaMerge.changes(target.schema(), assigned);
    if (!changes.isEmpty()) {
      SessionCommands.alter(
          (TableCatalog) target.catalog().get(), target.identifier().get(), changes);
    }
    return CaseClasses.copy(merge, field -> field instanceof Boolean ? (Object) false : field);
  }

  private boolean assigns(Expression action, String column) {
    return action instanceof InsertStarAction
        || action instanceof UpdateStarAction
        || ScalaCollections.toList(action.children()).stream()
            .anyMatch(
                part ->
                    part instanceof Assignment assignment
                        && assignment.key() instanceof UnresolvedAttribute key
                        && Names.indexOf(
                                ScalaCollections.toList(key.nameParts()),
                                column,
                                spark.sessionState().conf().caseSensitiveAnalysis())
                            >= 0);
  }
}
