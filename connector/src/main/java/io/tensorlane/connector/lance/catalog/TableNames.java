package io.tensorlane.connector.lance.catalog;

import io.tensorlane.connector.interop.Catalogs;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.catalog.Catalog;
import io.tensorlane.lance.catalog.DirectoryCatalog;
import io.tensorlane.lance.snapshot.Ref;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.connector.catalog.Identifier;

/**
 * Maps the names in a catalog to tables: paths, names in its namespaces, and the branches of both.
 */
public record TableNames(String catalog, Map<String, String> options) {
  public static final String DEFAULT_CATALOG = "lance";
  public static final String SWITCH = "spark.tensorlane.pathCatalog.enabled";

  private static final String BRANCH = "branch_";
  private static final Pattern ABSOLUTE = Pattern.compile("(?s)([a-z][a-z0-9]*:)?/.*");

  /** Empty for a catalog that takes only paths. */
  public Optional<NamespaceNames> namespaces() {
    return NamespaceNames.of(catalog, options);
  }

  /** The branch that the last part of a name stands for, as in {@code items.branch_dev}. */
  public static Optional<String> branchIn(Identifier name) {
    return Optional.of(name.name())
        .filter(
            last ->
                name.namespace().length > 0
                    && last.regionMatches(true, 0, BRANCH, 0, BRANCH.length()))
        .map(last -> last.substring(BRANCH.length()));
  }

  /**
   * The name without its last part. Spark gives none of two parts the current namespace, so this
   * does.
   */
  public static List<Identifier> tablesOfBranch(Identifier name, String catalog) {
    String[] levels = name.namespace();
    String table = levels[levels.length - 1];
    Identifier own = Identifier.of(Arrays.copyOf(levels, levels.length - 1), table);
    SparkSession spark = SparkSession.active();
    return levels.length == 1 && Catalogs.current(spark).name().equals(catalog)
        ? List.of(Identifier.of(Catalogs.currentNamespace(spark), table), own)
        : List.of(own);
  }

  /** A table that exists, or else any path. Throws if the table exists and the branch does not. */
  public Optional<TableHandle> find(Identifier name) {
    return findTable(name)
        .or(
            () ->
                branchIn(name)
                    .flatMap(
                        branch ->
                            tablesOfBranch(name, catalog).stream()
                                .flatMap(table -> findTable(table).stream())
                                .filter(TableHandle::exists)
                                .findFirst()
                                .filter(
                                    table ->
                                        table.branches().has(branch)
                                            || namespaces()
                                                .flatMap(names -> names.find(name.namespace()))
                                                .isEmpty())
                                .map(table -> table.branches().require(branch))));
  }

  /** Where to write the table of this name, whether or not it exists. */
  public Catalog.Reservation reserve(Identifier name) {
    return find(name)
        .map(Catalog.Reservation::of)
        .orElseGet(
            () ->
                namespaces()
                    .orElseThrow(
                        () ->
                            new UsageException(
                                "'%s' is not a path. Name a Lance table as %s.`/data/table`, or set spark.sql.catalog.%2$s.root for named tables."
                                    .formatted(name, catalog)))
                    .reserve(name));
  }

  /**
   * The table that an argument of this catalog's procedures means. Only the catalog {@code lance}
   * without a root, which has no names of its own, takes a short name for the current catalog's.
   */
  public TableHandle locate(SparkSession spark, String text) {
    boolean isName = TableReferences.isName(text);
    List<String> parts =
        isName
            ? ScalaCollections.toList(UnresolvedAttribute.parseAttributeName(text))
            : List.of(text);
    boolean full = parts.size() > 1 && Catalogs.isRegistered(spark, parts.get(0));
    Optional<TableHandle> own =
        full
            ? Optional.empty()
            : find(Identifier.of(
                    parts.subList(0, parts.size() - 1).toArray(String[]::new),
                    parts.get(parts.size() - 1)))
                .filter(TableHandle::exists);
    if (own.isPresent()) {
      return own.get();
    } else if (!isName && !DirectoryCatalog.NAME.matcher(text).matches()) {
      return at(text).latest().table();
    } else if (full || (catalog.equals(DEFAULT_CATALOG) && namespaces().isEmpty())) {
      return TableReferences.pathOrName(spark, text).load(Ref.LATEST).table();
    }
    throw new UsageException(
        "The catalog '%s' has no table '%s'. For a table of another catalog give its full name, such as spark_catalog.default.items, or its path."
            .formatted(catalog, text));
  }

  /**
   * A bare word is more likely meant for a table or a database than for a folder. Beside names,
   * only the catalog {@code lance} takes paths too, and only absolute ones.
   */
  public boolean isPath(String name) {
    return namespaces().isEmpty()
        ? name.contains("/") || name.endsWith(DirectoryCatalog.SUFFIX)
        : catalog.equals(DEFAULT_CATALOG) && ABSOLUTE.matcher(name).matches();
  }

  private Optional<TableHandle> findTable(Identifier name) {
    return name.namespace().length == 0 && isPath(name.name())
        ? Optional.of(at(name.name()))
        : namespaces().flatMap(names -> names.find(name));
  }

  private TableHandle at(String path) {
    return Locations.of(SparkSession.active(), path, options);
  }
}
