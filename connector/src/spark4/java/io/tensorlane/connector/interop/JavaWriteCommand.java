package io.tensorlane.connector.interop;

import java.util.List;
import java.util.function.Consumer;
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

  /** The job is Spark's own. It takes what changes the copy of the session before it starts. */
  abstract void perform(
      org.apache.spark.sql.SparkSession session,
      SparkPlan child,
      Consumer<Consumer<SessionState>> job);

  @Override
  public final Seq<Row> run(SparkSession session, SparkPlan child) {
    perform(
        session,
        child,
        prepare -> {
          SparkSession copy = session.cloneSession();
          prepare.accept(copy.sessionState());
          write.run(copy, child);
        });
    return ScalaCollections.toSeq(List.of());
  }
}
