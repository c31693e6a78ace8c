package io.tensorlane.connector.interop;

import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.V1WriteCommand;
import org.apache.spark.sql.internal.SessionState;
import scala.collection.immutable.Seq;

/** A write that runs in a copy of the session, whose class differs between Spark's lines. */
abstract class JavaWriteCommand extends LogicalPlan implements V1WriteCommand {
  final InsertIntoHadoopFsRelationCommand write;

  JavaWriteCommand(InsertIntoHadoopFsRelationCommand write) {
    this.write = write;
  }

  abstract void runInCopy(SessionState own, SessionState copy, Runnable job);

  @Override
  public final Seq<Row> run(SparkSession session, SparkPlan child) {
    SparkSession copy = session.cloneSession();
    runInCopy(session.sessionState(), copy.sessionState(), () -> write.run(copy, child));
    return ScalaCollections.toSeq(List.of());
  }
}
