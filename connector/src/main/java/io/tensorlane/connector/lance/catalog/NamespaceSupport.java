package io.tensorlane.connector.lance.catalog;

import io.tensorlane.format.UsageException;
import io.tensorlane.lance.LanceException;
import io.tensorlane.lance.catalog.Catalog;
import io.tensorlane.lance.catalog.DirectoryCatalog;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;

/** The namespaces of a Lance catalog, which Spark also calls databases and schemas. */
public interface NamespaceSupport extends SupportsNamespaces {
  TableNames names();

  @Override
  default String[] defaultNamespace() {
    return names().namespaces().filter(NamespaceNames::singleLevel).isPresent()
        ? new String[] {NamespaceNames.DEFAULT}
        : new String[0];
  }

  @Override
  default String[][] listNamespaces() {
    return listNamespaces(new String[0]);
  }

  @Override
  default String[][] listNamespaces(String[] parent) {
    return names().namespaces().stream()
        .flatMap(
            names -> {
              List<String> id = names.require(parent);
              return !names.singleLevel()
                  ? names.catalog().namespaces(id).stream()
                  : Stream.of(NamespaceNames.DEFAULT).filter(any -> parent.length == 0);
            })
        .map(child -> Catalog.inside(List.of(parent), child).toArray(String[]::new))
        .toArray(String[][]::new);
  }

  @Override
  default boolean namespaceExists(String[] namespace) {
    return names()
        .namespaces()
        .map(names -> names.find(namespace).isPresent())
        .orElse(namespace.length == 0);
  }

  @Override
  default Map<String, String> loadNamespaceMetadata(String[] namespace)
      throws NoSuchNamespaceException {
    if (!namespaceExists(namespace)) {
      throw new NoSuchNamespaceException(namespace);
    }
    return names()
        .namespaces()
        .flatMap(
            names ->
                names
                    .find(namespace)
                    .filter(id -> !id.equals(names.parent()))
                    .flatMap(names.catalog()::describe))
        .orElse(Map.of());
  }

  @Override
  default void createNamespace(String[] namespace, Map<String, String> properties)
      throws NamespaceAlreadyExistsException {
    NamespaceNames names =
        names()
            .namespaces()
            .filter(own -> !own.singleLevel())
            .orElseThrow(
                () ->
                    new UsageException(
                        "The catalog '%s' has no namespaces. Give it a root, and leave out single_level_ns."
                            .formatted(name())));
    if (properties.containsKey(PROP_LOCATION) && names.catalog() instanceof DirectoryCatalog) {
      throw new UsageException(
          "The tables of the catalog '%s' are under its root. Leave out LOCATION."
              .formatted(name()));
    } else if (names.idOf(namespace).isEmpty()
        || !names.catalog().isNewName(namespace[namespace.length - 1])) {
      throw new UsageException(
          "'%s' cannot name a namespace in the catalog '%s'. Use English letters, digits, _ and -."
              .formatted(String.join(".", namespace), name()));
    }
    // From Spark 4.2 on nothing else looks, and Lance would take another letter case for another
    // name.
    if (namespaceExists(namespace)) {
      throw new NamespaceAlreadyExistsException(namespace);
    }
    List<String> parent = names.require(Arrays.copyOf(namespace, namespace.length - 1));
    try {
      names
          .catalog()
          .createNamespace(Catalog.inside(parent, namespace[namespace.length - 1]), properties);
    } catch (LanceException e) {
      // Another job may have been first.
      if (namespaceExists(namespace)) {
        throw new NamespaceAlreadyExistsException(namespace);
      }
      throw e;
    }
  }

  @Override
  default void alterNamespace(String[] namespace, NamespaceChange... changes) {
    throw new UsageException("Lance cannot change the properties of a namespace.");
  }

  @Override
  default boolean dropNamespace(String[] namespace, boolean cascade)
      throws NonEmptyNamespaceException {
    NamespaceNames names = names().namespaces().orElse(null);
    List<String> id = names == null ? null : names.find(namespace).orElse(null);
    if (names == null || id == null) {
      return false;
    } else if (id.equals(names.parent())) {
      throw new UsageException("The top of the catalog '%s' cannot be dropped.".formatted(name()));
    } else if (!cascade
        && !(names.catalog().tables(id).isEmpty() && names.catalog().namespaces(id).isEmpty())) {
      throw new NonEmptyNamespaceException(namespace);
    }
    drop(names.catalog(), id, cascade);
    return true;
  }

  /** Lance's own catalogs ignore a cascade. */
  private static void drop(Catalog catalog, List<String> namespace, boolean cascade) {
    if (cascade) {
      catalog
          .namespaces(namespace)
          .forEach(child -> drop(catalog, Catalog.inside(namespace, child), cascade));
      catalog
          .candidates(namespace)
          .forEach(table -> catalog.drop(Catalog.inside(namespace, table)));
    }
    catalog.dropNamespace(namespace);
  }
}
