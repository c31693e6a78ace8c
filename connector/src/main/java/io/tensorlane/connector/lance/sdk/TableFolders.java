package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableFolder;
import io.tensorlane.connector.lance.store.TableLocation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.lance.Dataset;
import org.lance.namespace.DirectoryNamespace;
import org.lance.namespace.model.ListTablesRequest;

/** Finds and removes whole tables, which lie in folders named {@code NAME.lance}. */
public final class TableFolders {
  public static final String SUFFIX = ".lance";

  private TableFolders() {}

  /** The names of what may be tables in a folder, without the suffix. */
  public static List<String> list(TableLocation root) {
    try {
      if (root.folder().isEmpty()) {
        return listWithSdk(root.address());
      }
      TableFolder folder = root.folder().get();
      return folder.kindOf("") != TableFolder.Kind.FOLDER
          ? List.of()
          : folder.list().stream()
              .filter(name -> name.endsWith(SUFFIX))
              .map(name -> name.substring(0, name.length() - SUFFIX.length()))
              .toList();
    } catch (Exception e) {
      throw LanceException.of("list the folder of", root, e);
    }
  }

  /** Gives false, and removes nothing, unless it is a Lance table. */
  public static boolean drop(TableLocation table) {
    if (!TableLayout.exists(table)) {
      return false;
    }
    try {
      if (table.folder().isPresent()) {
        table.folder().get().deleteAll();
      } else {
        Dataset.drop(table.address().uri(), table.address().storageOptions());
      }
      return true;
    } catch (Exception e) {
      throw LanceException.of("drop", table, e);
    }
  }

  private static List<String> listWithSdk(TableLocation.Address root) {
    // With its manifest, Lance would make a table of its own in the folder.
    Map<String, String> settings =
        new HashMap<>(Map.of("root", root.uri(), "manifest_enabled", "false"));
    root.storageOptions().forEach((key, value) -> settings.put("storage." + key, value));
    NativeLibrary.load();
    try (DirectoryNamespace folder = new DirectoryNamespace()) {
      folder.initialize(settings, ArrowMemory.root());
      return List.copyOf(folder.listTables(new ListTablesRequest().id(List.of())).getTables());
    }
  }
}
