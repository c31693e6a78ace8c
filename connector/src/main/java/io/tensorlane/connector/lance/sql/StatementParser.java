package io.tensorlane.connector.lance.sql;

import static java.util.Objects.requireNonNull;

import io.tensorlane.connector.interop.Callers;
import io.tensorlane.connector.interop.Catalogs;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.interop.Unchecked;
import io.tensorlane.connector.lance.catalog.NamespaceSupport;
import io.tensorlane.connector.lance.catalog.TableReferences;
import io.tensorlane.connector.lance.maintenance.Action;
import io.tensorlane.connector.lance.sql.LanceSqlParser.ActionContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.CallContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.StatementContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.TableContext;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.snapshot.Ref;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.internal.VariableSubstitution;

/**
 * Takes the statements on Lance tables that Spark does not know, and leaves all others to the next
 * parser.
 *
 * @param prepare gives the session its catalog {@code lance}, which the first statement may name
 */
public record StatementParser(SparkSession spark, ParserInterface next, Runnable prepare) {
  private static final Pattern CANDIDATE =
      Pattern.compile("(?i)\\b(optimize|vacuum|restore|alter|show|call|history|detail)\\b");

  private static final Pattern LIST_TABLES =
      Pattern.compile("org\\.apache\\.spark\\..*\\.listTables");

  /** For each method of the session's parser. */
  public Object answer(String method, Object[] arguments, Supplier<Object> nextsAnswer) {
    if (!(arguments.length > 0 && arguments[0] instanceof String sql)) {
      return nextsAnswer.get();
    } else if (sql.isEmpty()
        && method.equals("parseMultipartIdentifier")
        && Callers.isIn(LIST_TABLES)) {
      // Spark parses the name of a catalog's top level, which is empty.
      return ScalaCollections.toSeq(List.of());
    }
    Supplier<Object> others = () -> new LanceDatabase(spark).reveal(method, sql, nextsAnswer.get());
    return method.startsWith("parsePlan") && CANDIDATE.matcher(sql).find()
        ? parse(
            new SqlText(new VariableSubstitution().substitute(sql)),
            others,
            /* takesCall= */ arguments.length == 1)
        : others.get();
  }

  /**
   * Spark 3.5 has no CALL, and 4.0 fails on its parameters. Later lines give those to the parser,
   * and get it right.
   */
  private Object parse(SqlText text, Supplier<Object> others, boolean takesCall) {
    StatementContext parsed = text.parse(LanceSqlParser::statement).orElse(null);
    if (parsed == null) {
      return explained(text, others);
    }
    prepare.run();
    Statement statement = new Statement(text, next);
    if (parsed.call() != null) {
      return takesCall
          ? call(statement, parsed.call(), text.parts(parsed.call().name())).orElseGet(others)
          : others.get();
    }
    ActionContext action = parsed.action();
    TableContext table = action.getRuleContext(TableContext.class, 0);
    Supplier<TableHandle> handle = handleOf(text, table);
    Optional<Exception> foreign = whyForeign(text, table, handle);
    if (foreign.isEmpty()) {
      return statement.plan(spark, action, handle);
    }
    // A table that is missing is no fault of the syntax, and Spark takes HISTORY for a table.
    boolean missing =
        !String.valueOf(foreign.get().getMessage()).contains(TableReferences.NOT_LANCE);
    try {
      Object plan = others.get();
      if (!((LogicalPlan) plan).nodeName().equals("DescribeColumn")
          || spark.catalog().tableExists(action.getChild(1).getText())) {
        return plan;
      }
    } catch (Exception e) {
      if (!missing || !(e instanceof ParseException)) {
        throw e;
      }
    }
    throw Unchecked.raise(foreign.get());
  }

  /** Spark would place a mistake in one of our statements at its first word. */
  private Object explained(SqlText text, Supplier<Object> others) {
    String fault = text.fault();
    try {
      return others.get();
    } catch (Exception e) {
      LanceSqlParser.BeginningContext beginning =
          e instanceof ParseException ? text.parse(LanceSqlParser::beginning).orElse(null) : null;
      if (beginning != null) {
        TableContext table = beginning.table();
        prepare.run();
        if (whyForeign(text, table, handleOf(text, table)).isEmpty()) {
          throw new UsageException(
              beginning.UNENFORCED() != null
                  ? "A primary key is not supported. To keep keys unique, use MERGE."
                  : "This statement on the Lance table %s has a syntax error %s."
                      .formatted(text.of(table), fault));
        }
      }
      throw e;
    }
  }

  private Optional<Object> call(Statement statement, CallContext call, List<String> name) {
    boolean full = name.size() > 1 && Catalogs.isRegistered(spark, name.get(0));
    return catalogOf(name) instanceof NamespaceSupport catalog
        ? Optional.of(
            statement.plan(
                spark,
                Action.named(
                    name.subList(full ? 1 : 0, name.size() - 1), name.get(name.size() - 1)),
                call,
                table -> catalog.names().locate(spark, table)))
        : Optional.empty();
  }

  private Supplier<TableHandle> handleOf(SqlText text, TableContext table) {
    return () ->
        (table.STRING() != null
                ? TableReferences.path(
                    spark,
                    new Statement(text, next)
                        .expressionOf(table)
                        .eval(InternalRow.empty())
                        .toString(),
                    Map.of())
                : TableReferences.name(
                    spark, TableReferences.quoted(text.parts(table.name()).stream())))
            .load(Ref.LATEST)
            .table();
  }

  /** Empty if the table is a Lance table. */
  private Optional<Exception> whyForeign(
      SqlText text, TableContext table, Supplier<TableHandle> handle) {
    if (table.name() != null) {
      CatalogPlugin catalog = catalogOf(new LanceDatabase(spark).reveal(text.parts(table.name())));
      if (!(catalog instanceof NamespaceSupport) && !catalog.name().equals(Catalogs.SESSION)) {
        return Optional.of(TableReferences.notLance(text.of(table)));
      }
    }
    try {
      requireNonNull(handle.get());
      return Optional.empty();
    } catch (Exception e) {
      // Scala throws checked exceptions here.
      return Optional.of(e);
    }
  }

  private CatalogPlugin catalogOf(List<String> name) {
    return name.size() > 1 && Catalogs.isRegistered(spark, name.get(0))
        ? Catalogs.named(spark, name.get(0))
        : Catalogs.current(spark);
  }
}
