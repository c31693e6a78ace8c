package io.tensorlane.connector.lance;

import io.tensorlane.connector.interop.Catalogs;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.read.TableReference;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.sdk.TableFolders;
import io.tensorlane.connector.lance.sdk.TableLayout;
import io.tensorlane.connector.lance.sdk.VersionChoice;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.connector.options.Options;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.internal.SQLConf;

/** Maps the names in a catalog to folders: paths, or names under its root. */
record TableNames(String catalog, Map<String, String> options) {
  static final String DEFAULT_CATALOG = "lance";

  private static final String ROOT = "root";
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}_-]*");
  private static final Pattern ABSOLUTE = Pattern.compile("(?s)([a-z][a-z0-9]*:)?/.*");

  /** Empty if no table can have this name. */
  Optional<TableLocation> find(Identifier table) {
    String name = table.name();
    if (table.namespace().length > 0) {
      return Optional.empty();
    } else if (isPath(name)) {
      return Optional.of(at(name));
    } else if (root().isEmpty() || !NAME.matcher(name).matches()) {
      return Optional.empty();
    }
    TableLocation exact = named(name);
    if (TableLayout.exists(exact) || SQLConf.get().caseSensitiveAnalysis()) {
      return Optional.of(exact);
    }
    List<String> names = TableFolders.list(at(root().get()));
    int index = Names.indexOf(names, name, false);
    return Optional.of(index < 0 ? exact : named(names.get(index)));
  }

  TableLocation require(Identifier table) {
    return find(table)
        .orElseThrow(
            () ->
                new UsageException(
                    root().isPresent()
                        ? "'%s' cannot name a table in the catalog '%s'. Use letters, digits, _ and -, and no database."
                            .formatted(table, catalog)
                        : "'%s' is not a path. Name a Lance table as %s.`/data/table`, or set spark.sql.catalog.%2$s.root for named tables. To use a database named lance, set %s to false."
                            .formatted(table, catalog, LanceCatalog.SWITCH)));
  }

  /**
   * The table that an argument of this catalog's procedures means. Only the catalog {@code lance}
   * without a root, which has no names of its own, takes a short name for the current catalog's.
   */
  TableLocation locate(SparkSession spark, String text) {
    boolean isName = TableReference.isName(text);
    List<String> parts =
        isName
            ? ScalaCollections.toList(UnresolvedAttribute.parseAttributeName(text))
            : List.of(text);
    Optional<TableLocation> own =
        parts.size() > 1
            ? Optional.empty()
            : find(Identifier.of(new String[0], parts.get(0))).filter(TableLayout::exists);
    if (own.isPresent()) {
      return own.get();
    } else if (!isName && !NAME.matcher(text).matches()) {
      return Snapshot.load(at(text), new VersionChoice.Latest()).version().location();
    } else if ((catalog.equals(DEFAULT_CATALOG) && root().isEmpty())
        || (parts.size() > 1 && Catalogs.isRegistered(spark, parts.get(0)))) {
      return TableReference.pathOrName(spark, text)
          .load(new VersionChoice.Latest())
          .version()
          .location();
    }
    throw new UsageException(
        "The catalog '%s' has no table '%s'. For a table of another catalog give its full name, such as spark_catalog.default.items, or its path."
            .formatted(catalog, text));
  }

  List<String> list() {
    return root().stream()
        .flatMap(root -> TableFolders.list(at(root)).stream())
        .filter(name -> NAME.matcher(name).matches() && TableLayout.exists(named(name)))
        .sorted()
        .toList();
  }

  /**
   * A bare word is more likely meant for a table or a database than for a folder. Under a root,
   * only the catalog {@code lance} takes paths too, and only absolute ones.
   */
  boolean isPath(String name) {
    return root().isEmpty()
        ? name.contains("/") || name.endsWith(TableFolders.SUFFIX)
        : catalog.equals(DEFAULT_CATALOG) && ABSOLUTE.matcher(name).matches();
  }

  private Optional<String> root() {
    return new Options(options).text(ROOT);
  }

  private TableLocation named(String name) {
    return at(root().orElseThrow().replaceAll("/+$", "") + "/" + name + TableFolders.SUFFIX);
  }

  private TableLocation at(String path) {
    return Locations.of(SparkSession.active(), path, options);
  }
}
