package io.tensorlane.connector.lance.catalog;

import io.tensorlane.connector.interop.CaseClasses;
import io.tensorlane.connector.interop.Catalogs;
import io.tensorlane.connector.interop.JavaCommandExec;
import io.tensorlane.connector.interop.ReplaceTableExec;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.interop.Unchecked;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.table.SparkTable;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.TableHandle;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.plans.logical.AlterTableCommand;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RenameTable;
import org.apache.spark.sql.catalyst.plans.logical.TableSpec;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.command.AlterTableAddColumnsCommand;
import org.apache.spark.sql.execution.command.AlterTableRenameCommand;
import org.apache.spark.sql.execution.command.CreateDataSourceTableAsSelectCommand;
import org.apache.spark.sql.execution.command.TruncateTableCommand;
import org.apache.spark.sql.types.StructField;
import scala.collection.immutable.Seq;

/**
 * Sends the statements that define a Lance table of the session catalog to {@link SessionTables}.
 */
public final class SessionCommands extends SparkStrategy {
  private interface Action {
    void run() throws AnalysisException;
  }

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    return ScalaCollections.toSeq(
        plan instanceof Command ? rerouted(plan).stream().toList() : List.of());
  }

  private Optional<SparkPlan> rerouted(LogicalPlan plan) {
    if (plan instanceof AlterTableRenameCommand rename) {
      lanceTable(rename.oldName()).ifPresent(tables()::requireMovable);
    } else if (plan instanceof RenameTable rename
        && rename.child() instanceof ResolvedTable table
        && table.table() instanceof SparkTable
        && isSessionCatalog(table.catalog())) {
      tables().requireMovable(table.identifier());
    } else if (plan instanceof AlterTableAddColumnsCommand add) {
      return lanceTable(add.table())
          .map(
              table ->
                  step(
                      add.table(),
                      () ->
                          tables()
                              .alterTable(
                                  table,
                                  ScalaCollections.toList(add.colsToAdd()).stream()
                                      .map(SessionCommands::addition)
                                      .toArray(TableChange[]::new))));
    } else if (plan instanceof CreateDataSourceTableAsSelectCommand create
        && SessionTables.isLance(create.table())) {
      // The table that it replaces has another format.
      return ReplaceTableExec.of(create);
    } else if (plan instanceof TruncateTableCommand truncate
        && truncate.partitionSpec().isEmpty()) {
      return lanceTable(truncate.tableName())
          .map(
              table ->
                  step(truncate.tableName(), () -> tables().open(table).table().truncateTable()));
    }
    List<Object> arguments = CaseClasses.fields(plan);
    boolean defines =
        arguments.stream()
                .anyMatch(
                    given ->
                        given instanceof TableSpec spec
                            && spec.provider().exists(LanceOptions::isProvider))
            && arguments.stream()
                .anyMatch(
                    given ->
                        given instanceof ResolvedIdentifier name
                            && isSessionCatalog(name.catalog()));
    boolean alters =
        plan instanceof AlterTableCommand alter
            && alter.table() instanceof ResolvedTable table
            && table.table() instanceof SparkTable
            && isSessionCatalog(table.catalog());
    return defines || alters
        ? Optional.of(planLater(CaseClasses.copy(plan, SessionCommands::inSessionTables)))
        : Optional.empty();
  }

  /** Changes a table of any catalog, as ALTER TABLE would. */
  public static void alter(TableCatalog catalog, Identifier table, List<TableChange> changes) {
    try {
      (isSessionCatalog(catalog) ? tables() : catalog)
          .alterTable(table, changes.toArray(TableChange[]::new));
    } catch (AnalysisException e) {
      throw Unchecked.raise(e);
    }
  }

  /**
   * If the name is the session catalog's for this table, makes that list the columns which it has
   * now.
   */
  public static void listColumns(SparkSession spark, List<String> name, TableHandle table) {
    String database =
        name.size() > 1
            ? name.get(name.size() - 2)
            : spark.sessionState().catalog().getCurrentDatabase();
    lanceTable(new TableIdentifier(name.get(name.size() - 1), scala.Option.apply(database)))
        .map(listed -> new SessionEntry(spark, listed))
        .filter(entry -> Locations.of(spark, entry.options()).equals(table))
        .ifPresent(entry -> entry.setColumns(table.latest().columns()));
  }

  private static SparkPlan step(TableIdentifier table, Action action) {
    return new JavaCommandExec() {
      @Override
      protected void perform(SparkSession session) throws AnalysisException {
        action.run();
        session.catalog().refreshTable(table.quotedString());
      }
    };
  }

  private static Object inSessionTables(Object argument) {
    return argument instanceof ResolvedIdentifier || argument instanceof ResolvedTable
        ? CaseClasses.copy(
            (LogicalPlan) argument, part -> part instanceof CatalogPlugin ? tables() : part)
        : argument;
  }

  private static boolean isSessionCatalog(CatalogPlugin catalog) {
    return catalog.name().equalsIgnoreCase(Catalogs.SESSION) && !(catalog instanceof SessionTables);
  }

  /** For the older commands, which Spark 3.5 plans, and Spark 4 beside another session catalog. */
  private static Optional<Identifier> lanceTable(TableIdentifier name) {
    try {
      org.apache.spark.sql.catalyst.catalog.CatalogTable table =
          SparkSession.active().sessionState().catalog().getTempViewOrPermanentTableMetadata(name);
      return SessionTables.isLance(table)
          ? Optional.of(Identifier.of(new String[] {table.database()}, table.identifier().table()))
          : Optional.empty();
    } catch (Exception absent) {
      // Spark's checked exception is not declared. Its command reports it.
      return Optional.empty();
    }
  }

  private static TableChange addition(StructField column) {
    if (column.getCurrentDefaultValue().isDefined()) {
      throw new UsageException(
          "Column '%s' cannot be added with a DEFAULT. Leave it out, and fill the column with UPDATE or addColumns."
              .formatted(column.name()));
    }
    return TableChange.addColumn(
        new String[] {column.name()},
        column.dataType(),
        column.nullable(),
        column.getComment().getOrElse(() -> null));
  }

  private static SessionTables tables() {
    SparkSession spark = SparkSession.active();
    return new SessionTables(spark, Catalogs.session(spark));
  }
}
