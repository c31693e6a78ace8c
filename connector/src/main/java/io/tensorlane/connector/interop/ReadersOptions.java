package io.tensorlane.connector.interop;

import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InsertIntoDataSourceCommand;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.types.StructType;
import scala.runtime.BoxedUnit;

/**
 * Spark keeps the relation of a catalog table with the options of whoever read it first, and gives
 * it to every later query. This makes it forget those of our sources. The rule changes no plan.
 */
public final class ReadersOptions extends Rule<LogicalPlan> {
  /** A relation that is cheap to make again, and for which an option can choose other rows. */
  public interface NeverShared {}

  /** A file format whose relation holds a listing, and so is shared where it can be. */
  public interface Checked {
    boolean suitsAll(Map<String, String> options, StructType columns);
  }

  public ReadersOptions() {}

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    afterAnalysis(plan);
    return plan;
  }

  public static BoxedUnit afterAnalysis(LogicalPlan plan) {
    Plans.leaves(
            plan instanceof InsertIntoDataSourceCommand insert ? insert.logicalRelation() : plan)
        .forEach(
            leaf -> {
              if (leaf instanceof LogicalRelation table
                  && table.catalogTable().isDefined()
                  && !suitsAll(table.relation())) {
                SparkSession.active()
                    .sessionState()
                    .catalog()
                    .invalidateCachedTable(table.catalogTable().get().identifier());
              }
            });
    return BoxedUnit.UNIT;
  }

  private static boolean suitsAll(BaseRelation relation) {
    if (relation instanceof HadoopFsRelation files
        && files.fileFormat() instanceof Checked format) {
      return format.suitsAll(ScalaCollections.toJavaMap(files.options()), files.schema());
    }
    return !(relation instanceof NeverShared);
  }
}
