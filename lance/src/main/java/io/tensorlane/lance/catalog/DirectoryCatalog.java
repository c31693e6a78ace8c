package io.tensorlane.lance.catalog;

import io.tensorlane.api.CommitConflictException;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.LanceException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.jni.ArrowMemory;
import io.tensorlane.lance.storage.TableFolder;
import io.tensorlane.lance.storage.TableLocation;
import io.tensorlane.lance.workaround.ScannerStandIn;
import java.lang.ref.Reference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.lance.namespace.DirectoryNamespace;
import org.lance.namespace.model.DescribeTableResponse;

/**
 * The tables in a folder. One without a namespace is the subfolder {@code NAME.lance}. The others
 * are listed in Lance's table {@code __manifest}, which is made with the first namespace. The
 * function resolves a path.
 */
public record DirectoryCatalog(String root, Function<String, TableHandle> atPath)
    implements Catalog {
  public static final String SUFFIX = ".lance";

  /** A name becomes part of a path, which it must not be able to leave. */
  public static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}_-]*");

  private static final String MANIFEST = "__manifest";
  private static final int MAX_FOLDER_CHARACTERS = 200;

  @Override
  public boolean isName(String text) {
    return NAME.matcher(text).matches();
  }

  @Override
  public Optional<TableHandle> find(List<String> table) {
    return Optional.of(table)
        .filter(id -> id.size() == 1)
        .map(id -> inside(id.get(0) + SUFFIX))
        .filter(TableHandle::exists)
        .or(() -> listed(table).filter(TableHandle::exists));
  }

  /** A table in a namespace gets a folder of its own, and its name only once it is complete. */
  @Override
  public Reservation reserve(List<String> id) {
    Optional<TableHandle> declared = listed(id);
    if (declared.isPresent() || id.size() == 1) {
      return Reservation.of(declared.orElseGet(() -> inside(id.get(0) + SUFFIX)));
    }
    // As Lance names it, but in letters that its URLs do not change.
    String folder =
        StringUtils.left(
            UUID.randomUUID().toString().substring(0, 8)
                + "_"
                + String.join("$", id).replaceAll("[^\\w$-]", "_"),
            MAX_FOLDER_CHARACTERS);
    TableHandle table = inside(folder);
    return new Reservation(
        table,
        () -> publish(id, folder),
        () -> {
          // A registration may have landed although it reported a failure.
          if (!listed(id).equals(Optional.of(table))
              && !table.drop()
              && table.has("", TableFolder.Kind.FOLDER)) {
            table.run("drop", table.folder().orElseThrow()::deleteAll);
          }
        });
  }

  private void publish(List<String> id, String folder) {
    try {
      if (describe(id.subList(0, id.size() - 1)).isEmpty()) {
        throw new CommitConflictException(
            "Conflict: another job dropped the namespace of %s during this write."
                .formatted(String.join(".", id)));
      }
      change(calls -> calls.register(id, folder));
    } catch (LanceException e) {
      TableHandle winner = listed(id).orElseThrow(() -> e);
      if (!winner.equals(inside(folder))) {
        throw new UsageException(
            "The table %s already exists: another job created it during this write. Append to it or overwrite it."
                .formatted(String.join(".", id)));
      }
    }
  }

  @Override
  public boolean drop(List<String> id) {
    Optional<TableHandle> table = find(id);
    if (table.isPresent() && hasManifest()) {
      change(calls -> calls.deregister(id));
    }
    return table.filter(TableHandle::drop).isPresent();
  }

  @Override
  public List<String> tables(List<String> namespace) {
    return candidates(namespace).stream()
        .filter(name -> isName(name) && find(Catalog.inside(namespace, name)).isPresent())
        .toList();
  }

  @Override
  public List<String> candidates(List<String> namespace) {
    Set<String> names =
        new TreeSet<>(ask(calls -> calls.tables(namespace, /* withDeclared= */ true), List.of()));
    if (namespace.isEmpty()) {
      names.addAll(subfolders());
    }
    return List.copyOf(names);
  }

  @Override
  public List<String> namespaces(List<String> parent) {
    return ask(calls -> calls.children(parent), List.of());
  }

  @Override
  public Optional<Map<String, String>> describe(List<String> namespace) {
    return ask(calls -> calls.describe(namespace), Optional.empty());
  }

  @Override
  public void createNamespace(List<String> namespace, Map<String, String> properties) {
    change(calls -> calls.create(namespace, properties));
  }

  @Override
  public void dropNamespace(List<String> namespace) {
    List<List<String>> declared =
        candidates(namespace).stream()
            .map(name -> Catalog.inside(namespace, name))
            .filter(table -> find(table).isEmpty())
            .toList();
    change(
        calls -> {
          declared.forEach(calls::deregister);
          calls.drop(namespace);
        });
  }

  /** Where the manifest says that a table is. */
  private Optional<TableHandle> listed(List<String> table) {
    Optional<DescribeTableResponse> described =
        ask(calls -> calls.describeTable(table), Optional.empty());
    // Lance spells the root in its own way, so only the levels below it are taken.
    return described
        .map(answer -> Catalog.pathOf(answer.getLocation()))
        .map(
            location -> {
              long depth = levels(atPath.apply(root).address().uri()).count();
              return inside(levels(location).skip(depth).collect(Collectors.joining("/")));
            });
  }

  private static Stream<String> levels(String uri) {
    return Stream.of(uri.replaceFirst("^\\w+:", "").split("/")).filter(level -> !level.isEmpty());
  }

  private TableHandle inside(String path) {
    if (path.isEmpty() || ("/" + path + "/").contains("/../")) {
      throw new UsageException(
          "The catalog at %s lists a table outside its root, at '%s'.".formatted(root, path));
    }
    return atPath.apply(root.replaceAll("/+$", "") + "/" + path);
  }

  private boolean hasManifest() {
    return inside(MANIFEST).exists();
  }

  /** A client would make the manifest, which a reader may not. */
  private <T> T ask(Function<Namespaces, T> question, T withoutManifest) {
    return hasManifest() ? withClient(/* manifest= */ true, question) : withoutManifest;
  }

  private void change(Consumer<Namespaces> work) {
    atPath.apply(root).location().requireWritable();
    withClient(
        /* manifest= */ true,
        calls -> {
          work.accept(calls);
          return true;
        });
  }

  private <T> T withClient(boolean manifest, Function<Namespaces, T> work) {
    TableHandle folder = atPath.apply(root);
    TableLocation.Address address = folder.address();
    Map<String, String> settings =
        new HashMap<>(Map.of("root", address.uri(), "manifest_enabled", String.valueOf(manifest)));
    address.storageOptions().forEach((key, value) -> settings.put("storage." + key, value));
    ScannerStandIn.loadLibrary();
    try (DirectoryNamespace client = new DirectoryNamespace()) {
      folder.run(
          "open the catalog in the folder of",
          () -> client.initialize(settings, ArrowMemory.root()));
      return work.apply(new Namespaces(() -> client, folder.location()::explain));
    } finally {
      Reference.reachabilityFence(address);
    }
  }

  private List<String> subfolders() {
    TableHandle parent = atPath.apply(root);
    TableFolder folder = parent.folder().orElse(null);
    if (folder == null) {
      return withClient(
          /* manifest= */ false, calls -> calls.tables(List.of(), /* withDeclared= */ true));
    }
    return parent.call(
        "list the folder of",
        () ->
            folder.kindOf("") != TableFolder.Kind.FOLDER
                ? List.of()
                : folder.list("").stream()
                    .filter(name -> name.endsWith(SUFFIX))
                    .map(name -> StringUtils.removeEnd(name, SUFFIX))
                    .toList());
  }
}
