package io.tensorlane.connector.lance.catalog;

import io.tensorlane.connector.interop.Unchecked;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.options.SecretOptions;
import io.tensorlane.connector.lance.options.StorageOptions;
import io.tensorlane.connector.options.Option;
import io.tensorlane.connector.options.OptionSet;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.catalog.Catalog;
import io.tensorlane.lance.catalog.DirectoryCatalog;
import io.tensorlane.lance.catalog.NamespaceClient;
import io.tensorlane.lance.catalog.ServerCatalog;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Maps Spark's names to the ids of a Lance catalog, under lance-spark's settings.
 *
 * @param parent the levels above Spark's
 * @param singleLevel whether the namespace {@code default} is the only one, and stands for the top
 */
public record NamespaceNames(
    String name, Catalog catalog, List<String> parent, boolean singleLevel) {
  static final String DEFAULT = "default";

  private static final String DIRECTORY = "dir";
  private static final Option<String> IMPL = Option.text("impl").orElse(DIRECTORY);
  private static final Option<String> ROOT = Option.text("root");
  private static final Option<String> URI = Option.text("uri");
  private static final Option<Boolean> SINGLE_LEVEL = Option.flag("single_level_ns").orElse(false);
  private static final Option<String> PARENT = Option.text("parent");
  private static final Option<String> DELIMITER = Option.text("parent_delimiter").orElse(".");

  /** Empty without a root or a server. */
  static Optional<NamespaceNames> of(String name, Map<String, String> options) {
    OptionSet.refuseTypos(
        List.of(IMPL, ROOT, SINGLE_LEVEL, PARENT, DELIMITER),
        options,
        "The catalog '%s'".formatted(name));
    String impl = IMPL.get(options);
    if (URI.given(options).isPresent()
        ? impl.equalsIgnoreCase(DIRECTORY)
        : impl.equalsIgnoreCase("rest")) {
      throw new UsageException(
          "The settings uri and impl=rest of the catalog '%s' go together. Give both, or a root."
              .formatted(name));
    }
    Optional<Catalog> catalog =
        impl.equalsIgnoreCase(DIRECTORY)
            ? ROOT.find(options)
                .map(
                    root ->
                        new DirectoryCatalog(
                            root, path -> Locations.of(SparkSession.active(), path, options)))
            : Optional.of(
                new ServerCatalog(
                    new NamespaceClient(
                        impl.contains(".") ? impl : impl.toLowerCase(Locale.ROOT),
                        SecretOptions.checked(options)),
                    (path, vended) ->
                        Locations.of(
                            SparkSession.active(),
                            path,
                            StorageOptions.withVended(options, vended))));
    return catalog.map(
        found ->
            new NamespaceNames(
                name,
                found,
                PARENT
                    .find(options)
                    .map(levels -> List.of(levels.split(Pattern.quote(DELIMITER.get(options)))))
                    .orElse(List.of()),
                SINGLE_LEVEL.get(options)));
  }

  public Optional<TableHandle> find(Identifier table) {
    return idOf(table)
        .flatMap(
            id ->
                catalog
                    .find(id)
                    .or(
                        () ->
                            Optional.of(spelled(id))
                                .filter(other -> !other.equals(id))
                                .flatMap(catalog::find)));
  }

  public boolean drop(Identifier table) {
    return idOf(table).map(this::spelled).filter(catalog::drop).isPresent();
  }

  Catalog.Reservation reserve(Identifier table) {
    List<String> id =
        idOf(table)
            .filter(any -> catalog.isNewName(table.name()))
            .orElseThrow(
                () ->
                    new UsageException(
                        "'%s' cannot name a table in the catalog '%s'. Use English letters, digits, _ and -%s."
                            .formatted(
                                table, name, singleLevel ? ", in the namespace default" : "")));
    List<String> namespace = id.subList(0, id.size() - 1);
    requireParent();
    // lance-spark's users write to it without creating it.
    if (List.of(table.namespace()).equals(List.of(DEFAULT)) && find(table.namespace()).isEmpty()) {
      catalog.createNamespace(namespace, Map.of());
    }
    return catalog.reserve(Catalog.inside(require(table.namespace()), table.name()));
  }

  /** A namespace's id as the catalog spells it. Empty if there is none. */
  public Optional<List<String>> find(String[] namespace) {
    return idOf(namespace)
        .map(this::spelledNamespace)
        .filter(id -> id.equals(parent) || catalog.describe(id).isPresent());
  }

  private void requireParent() {
    if (!parent.isEmpty() && catalog.describe(parent).isEmpty()) {
      throw new UsageException(
          "The catalog '%s' has the setting parent=%s, and there is no such namespace."
              .formatted(name, String.join(".", parent)));
    }
  }

  public List<String> require(String[] namespace) {
    requireParent();
    return find(namespace)
        .orElseThrow(
            () ->
                Unchecked.raise(
                    new NoSuchNamespaceException(
                        Stream.concat(Stream.of(name), Stream.of(namespace))
                            .toArray(String[]::new))));
  }

  /** Empty if nothing can have this name. */
  Optional<List<String>> idOf(String[] namespace) {
    if (singleLevel) {
      return Optional.of(parent)
          .filter(
              top ->
                  namespace.length == 0
                      || (namespace.length == 1 && namespace[0].equalsIgnoreCase(DEFAULT)));
    }
    return Optional.of(Stream.concat(parent.stream(), Stream.of(namespace)).toList())
        .filter(any -> Stream.of(namespace).allMatch(catalog::isName));
  }

  private Optional<List<String>> idOf(Identifier table) {
    return idOf(table.namespace())
        .filter(any -> catalog.isName(table.name()))
        .map(namespace -> Catalog.inside(namespace, table.name()));
  }

  /** Lance's names are case-sensitive, and Spark's are not. */
  private List<String> spelled(List<String> table) {
    List<String> namespace = spelledNamespace(table.subList(0, table.size() - 1));
    return spelled(namespace, table.get(table.size() - 1), catalog::candidates);
  }

  List<String> spelledNamespace(List<String> id) {
    return id.size() <= parent.size()
        ? id
        : spelled(
            spelledNamespace(id.subList(0, id.size() - 1)),
            id.get(id.size() - 1),
            catalog::namespaces);
  }

  private static List<String> spelled(
      List<String> namespace, String last, Function<List<String>, List<String>> listing) {
    List<String> names =
        SQLConf.get().caseSensitiveAnalysis() ? List.of() : listing.apply(namespace);
    int index = Names.indexOf(names, last, false);
    return Catalog.inside(namespace, index < 0 ? last : names.get(index));
  }
}
