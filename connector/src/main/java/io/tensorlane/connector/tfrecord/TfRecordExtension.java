package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.ReadersOptions;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.interop.SessionHooks;
import io.tensorlane.connector.interop.ViewRefresh;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.CreateTable;
import scala.runtime.BoxedUnit;

/**
 * Gives a session the rules that TFRecord needs. Spark finds it through a service file, or in
 * {@code spark.sql.extensions}. A session without it gets them on first use, if it is the active
 * one.
 */
public final class TfRecordExtension implements SparkSessionExtensionsProvider {
  public TfRecordExtension() {}

  static void prepareActiveSession() {
    SessionHooks.addStrategy(new WriteStrategy());
    SessionHooks.addOptimization(new ViewRefresh());
    SessionHooks.addOptimization(new ReadersOptions());
    SessionHooks.addOptimization(new TfdsRelations());
    SessionHooks.addOptimization(new UnsplitUnderLimit());
  }

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectResolutionRule(
        session ->
            session.withActive(
                () -> {
                  prepareActiveSession();
                  return new TableOptionsCheck();
                }));

    extensions.injectCheckRule(session -> ViewRefresh::afterAnalysis);
    extensions.injectCheckRule(session -> ReadersOptions::afterAnalysis);
    return BoxedUnit.UNIT;
  }

  /** An append with {@code saveAsTable} loses the writer's options right after resolution. */
  private static final class TableOptionsCheck extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      if (plan instanceof CreateTable create
          && create.mode() == SaveMode.Append
          && TfRecordSource.isProviderOf(create.tableDesc())) {
        TfRecordOptions.checkWrite(
            ScalaCollections.toJavaMap(create.tableDesc().storage().properties()));
      }
      return plan;
    }
  }
}
