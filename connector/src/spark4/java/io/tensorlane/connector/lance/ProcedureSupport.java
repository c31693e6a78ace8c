package io.tensorlane.connector.lance;

import io.tensorlane.connector.lance.catalog.TableNames;
import io.tensorlane.connector.lance.maintenance.Action;
import io.tensorlane.connector.lance.maintenance.ProcedureCall;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.ProcedureCatalog;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;

/** The procedures under {@code system} in a catalog. */
abstract class ProcedureSupport implements ProcedureCatalog {

  private static final String[] SYSTEM = {Action.NAMESPACE};

  abstract TableNames names();

  @Override
  public UnboundProcedure loadProcedure(Identifier name) {
    return new ProcedureCall(
        Action.named(List.of(name.namespace()), name.name()),
        table -> names().locate(SparkSession.active(), table));
  }

  /** Overrides a method of Spark 4.1. */
  @SuppressWarnings("MissingOverride")
  public Identifier[] listProcedures(String[] namespace) {
    return Stream.of(Action.values())
        .filter(action -> namespace.length == 0 || isSystem(namespace))
        .map(action -> Identifier.of(SYSTEM, action.toString()))
        .toArray(Identifier[]::new);
  }

  private static boolean isSystem(String[] namespace) {
    return namespace.length == 1 && namespace[0].equalsIgnoreCase(SYSTEM[0]);
  }
}
