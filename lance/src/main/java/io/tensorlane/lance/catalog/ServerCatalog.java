package io.tensorlane.lance.catalog;

import io.tensorlane.api.CommitConflictException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.storage.ObjectStoreLocation;
import io.tensorlane.lance.storage.S3Location;
import io.tensorlane.lance.storage.TableLocation;
import io.tensorlane.lance.storage.s3.Identity;
import io.tensorlane.lance.storage.s3.S3Options;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import org.lance.namespace.model.DescribeTableResponse;

/**
 * A catalog behind a server, which says where each table is. The function resolves a path with its
 * storage options.
 */
public record ServerCatalog(
    NamespaceClient server, BiFunction<String, Map<String, String>, TableHandle> atPath)
    implements Catalog {
  /**
   * The delimiter would make two levels of one name, a URL drops dots, and Lance's client sends a
   * space as a plus.
   */
  @Override
  public boolean isName(String text) {
    return !text.matches("\\.*")
        && !text.contains("/")
        && !text.contains(" ")
        && !text.contains("$")
        && !text.contains(server.settings().getOrDefault("delimiter", "$"));
  }

  /**
   * Lance's server loses the folder of a name that a URL must escape, and cannot drop one with a
   * quote.
   */
  @Override
  public boolean isNewName(String text) {
    return isName(text) && text.matches("[\\w.-]+");
  }

  @Override
  public Optional<TableHandle> find(List<String> table) {
    return declared(table).filter(TableHandle::exists);
  }

  /** The server chooses the place, and lists the name from then on. */
  @Override
  public Reservation reserve(List<String> id) {
    Optional<TableHandle> earlier = declared(id);
    if (earlier.isEmpty()) {
      calls().declare(id);
    }
    Runnable withdraw =
        () -> {
          if (earlier.isEmpty()) {
            calls().dropTable(id);
          }
        };
    try {
      TableHandle table = earlier.or(() -> declared(id)).orElseThrow(() -> withdrawn(id));
      return new Reservation(
          table,
          () -> {
            if (declared(id)
                .filter(listed -> listed.toString().equals(table.toString()))
                .isEmpty()) {
              throw withdrawn(id);
            }
          },
          () -> {
            // A job that has raced this one may have made the table.
            if (!table.exists()) {
              withdraw.run();
            }
          });
    } catch (RuntimeException unreachable) {
      withdraw.run();
      throw unreachable;
    }
  }

  @Override
  public boolean drop(List<String> table) {
    return calls().dropTable(table);
  }

  @Override
  public List<String> tables(List<String> namespace) {
    return calls().tables(namespace, /* withDeclared= */ false);
  }

  @Override
  public List<String> candidates(List<String> namespace) {
    return calls().tables(namespace, /* withDeclared= */ true);
  }

  @Override
  public List<String> namespaces(List<String> parent) {
    return calls().children(parent);
  }

  @Override
  public Optional<Map<String, String>> describe(List<String> namespace) {
    return calls().describe(namespace);
  }

  @Override
  public void createNamespace(List<String> namespace, Map<String, String> properties) {
    calls().create(namespace, properties);
  }

  @Override
  public void dropNamespace(List<String> namespace) {
    candidates(namespace).stream()
        .map(name -> Catalog.inside(namespace, name))
        .filter(table -> find(table).isEmpty())
        .forEach(this::drop);
    calls().drop(namespace);
  }

  private Optional<TableHandle> declared(List<String> id) {
    return calls().describeTable(id).map(described -> handleOf(id, described));
  }

  private TableHandle handleOf(List<String> id, DescribeTableResponse described) {
    Map<String, String> vended =
        new HashMap<>(Objects.requireNonNullElse(described.getStorageOptions(), Map.of()));
    boolean expires = vended.remove(CatalogEntry.EXPIRY) != null;
    CatalogEntry entry =
        new CatalogEntry(server, id, Boolean.TRUE.equals(described.getManagedVersioning()));
    TableLocation location =
        atPath
            .apply(Catalog.pathOf(Objects.requireNonNullElse(described.getLocation(), "")), vended)
            .location();
    if (expires
        && location instanceof S3Location s3
        && Identity.in(S3Options.canonical(vended)).isPresent()) {
      location = s3.as(entry);
    }
    return new TableHandle(
        location,
        TableHandle.MAIN,
        entry.managed() || (expires && location instanceof ObjectStoreLocation) ? entry : null);
  }

  private static CommitConflictException withdrawn(List<String> id) {
    return new CommitConflictException(
        "Conflict: another job dropped the table %s while this one created it. Run it again."
            .formatted(String.join(".", id)));
  }

  private Namespaces calls() {
    return new Namespaces(server);
  }
}
