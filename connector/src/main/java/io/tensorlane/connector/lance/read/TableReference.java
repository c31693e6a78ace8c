package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.options.TimeTravel;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.sdk.VersionChoice;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.connector.options.Options;
import io.tensorlane.format.UsageException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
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
import org.apache.spark.sql.execution.datasources.LogicalRelation;

/** A table as a user names it, which is looked up again each time it is loaded. */
@FunctionalInterface
public interface TableReference {
  /** The latest version of a view is the one that it reads. */
  Snapshot load(VersionChoice version);

  /** The options of the catalog {@code lance} apply too. */
  static TableReference path(SparkSession spark, String path, Map<String, String> options) {
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.putAll(LanceOptions.ofPathCatalog(spark.sessionState().conf()));
    all.putAll(options);
    all.put(LanceOptions.PATH, path);
    TableLocation location = Locations.of(spark, all);
    VersionChoice pinned = TimeTravel.of(spark, new Options(all));
    return version ->
        Snapshot.load(location, version instanceof VersionChoice.Latest ? pinned : version);
  }

  /** A table of a catalog, or a view that is nothing but a loaded table. */
  static TableReference name(SparkSession spark, String name) {
    // A later USE must not make it another table.
    String full =
        spark.table(name).queryExecution().analyzed() instanceof SubqueryAlias alias
            ? quoted(
                Stream.concat(
                    ScalaCollections.toList(alias.identifier().qualifier()).stream(),
                    Stream.of(alias.alias())))
            : name;
    return version -> {
      Snapshot read =
          readBy(relationOf(spark.table(full).queryExecution().analyzed()))
              .orElseThrow(
                  () ->
                      new UsageException(
                          "'%s' is not a Lance table. Give a table's path or name, or a view of a whole loaded table."
                              .formatted(name)));
      return version instanceof VersionChoice.Latest
          ? read
          : Snapshot.load(read.version().location(), version);
    };
  }

  /** The version of a Lance table that a plan's leaf reads, on either of Spark's routes. */
  static Optional<Snapshot> readBy(LogicalPlan leaf) {
    return leaf instanceof LogicalRelation older && older.relation() instanceof TableReference table
        ? Optional.of(table.load(new VersionChoice.Latest()))
        : ReadableTable.readBy(leaf);
  }

  /** What is left of the plan of a name without its aliases and views. */
  static LogicalPlan relationOf(LogicalPlan named) {
    LogicalPlan plan = named;
    while (plan instanceof SubqueryAlias || plan instanceof View || onlyPads(plan)) {
      plan = plan.children().head();
    }
    return plan;
  }

  static String quoted(Stream<String> nameParts) {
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

  static TableReference pathOrName(SparkSession spark, String text) {
    return isName(text) ? name(spark, text) : path(spark, text, Map.of());
  }

  /** It is a name if SQL would take it for one, unless it ends in {@code .lance}. */
  static boolean isName(String text) {
    String part = "(?:\\w++|(?:`[^`]*+`)++)";
    return text.matches(part + "(?:\\." + part + ")*+") && !text.endsWith(".lance");
  }
}
