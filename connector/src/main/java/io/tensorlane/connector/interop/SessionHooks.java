package io.tensorlane.connector.interop;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkStrategy;

/**
 * Adds a rule or a strategy to the active session, once. Unlike a session extension this needs no
 * setting in PySpark 3.5, works with a jar that is added late, and leaves other sessions alone.
 */
public final class SessionHooks {
  private SessionHooks() {}

  public static synchronized void addOptimization(Rule<LogicalPlan> rule) {
    activeHooks()
        .ifPresent(hooks -> hooks.extraOptimizations_$eq(with(hooks.extraOptimizations(), rule)));
  }

  public static synchronized void addStrategy(SparkStrategy strategy) {
    activeHooks()
        .ifPresent(hooks -> hooks.extraStrategies_$eq(with(hooks.extraStrategies(), strategy)));
  }

  private static Optional<ExperimentalMethods> activeHooks() {
    scala.Option<SparkSession> session =
        SparkSession.getActiveSession().orElse(SparkSession::getDefaultSession);
    return session.isDefined() ? Optional.of(session.get().experimental()) : Optional.empty();
  }

  private static <T> scala.collection.immutable.Seq<T> with(
      scala.collection.Seq<T> present, T added) {
    List<T> all = new ArrayList<>(ScalaCollections.toList(present));
    if (all.stream().noneMatch(added.getClass()::isInstance)) {
      all.add(added);
    }
    return ScalaCollections.toSeq(all);
  }
}
