package io.tensorlane.connector.lance.catalog;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.options.TimeTravel;
import io.tensorlane.connector.lance.table.SnapshotSource;
import io.tensorlane.connector.lance.table.SparkTable;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.snapshot.Ref;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.internal.SQLConf;

/** Finds the table that an argument of a function, a procedure or the API names. */
public final class TableReferences {
  /** In the message for a name or a path that holds something else. */
  public static final String NOT_LANCE = "is not a Lance table";

  private TableReferences() {}

  public static UsageException notLance(String name) {
    return new UsageException(
        "'%s' %s. Give a table's path or name, or a view of a whole loaded table."
            .formatted(name, NOT_LANCE));
  }

  /** The options of the catalog {@code lance} apply too. */
  public static SnapshotSource path(SparkSession spark, String path, Map<String, String> options) {
    SQLConf conf = spark.sessionState().conf();
    Map<String, String> all =
        LanceOptions.merged(
            LanceOptions.under(
                LanceOptions.PATH_CATALOG + ".", ScalaCollections.toJavaMap(conf.getAllConfs())),
            options);
    all.put(LanceOptions.PATH, path);
    TableHandle table = Locations.of(spark, all);
    if (LanceOptions.asksForAppends(all)) {
      throw new UsageException(
          "The options startingVersion and endingVersion are for a read with load().");
    }
    Ref pinned = TimeTravel.of(conf, all);
    return ref -> table.snapshot(ref instanceof Ref.Latest ? pinned : ref);
  }

  /** A table of a catalog, or a view that is nothing but a loaded table. */
  public static SnapshotSource name(SparkSession spark, String name) {
    // A later USE must not make it another table.
    String full =
        spark.table(name).queryExecution().analyzed() instanceof SubqueryAlias alias
            ? quoted(
                Stream.concat(
                    ScalaCollections.toList(alias.identifier().qualifier()).stream(),
                    Stream.of(alias.alias())))
            : name;
    return ref -> {
      Snapshot read =
          SparkTable.readBy(relationOf(spark.table(full).queryExecution().analyzed()))
              .orElseThrow(() -> notLance(name));
      return ref instanceof Ref.Latest ? read : read.table().snapshot(ref);
    };
  }

  /** What is left of the plan of a name without its aliases and views. */
  static LogicalPlan relationOf(LogicalPlan named) {
    LogicalPlan plan = named;
    while (plan instanceof SubqueryAlias || plan instanceof View || onlyPads(plan)) {
      plan = plan.children().head();
    }
    return plan;
  }

  public static String quoted(Stream<String> nameParts) {
    return nameParts.map(QuotingUtils::quoteIdentifier).collect(Collectors.joining("."));
  }

  /** Spark puts such a projection above a table with CHAR columns. */
  private static boolean onlyPads(LogicalPlan plan) {
    return plan instanceof Project project
        && project.projectList().size() == project.child().output().size()
        && ScalaCollections.toList(project.projectList()).stream()
            .anyMatch(column -> !(column instanceof Attribute))
        && ScalaCollections.toList(project.projectList()).stream()
            .allMatch(
                column ->
                    column instanceof Attribute
                        || CharVarcharUtils.getRawType(column.metadata()).isDefined());
  }

  public static SnapshotSource pathOrName(SparkSession spark, String text) {
    return isName(text) ? name(spark, text) : path(spark, text, Map.of());
  }

  /** It is a name if SQL would take it for one, unless it ends in {@code .lance}. */
  static boolean isName(String text) {
    String part = "(?:\\w++|(?:`[^`]*+`)++)";
    return text.matches(part + "(?:\\." + part + ")*+") && !text.endsWith(".lance");
  }
}
