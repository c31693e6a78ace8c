package io.tensorlane.lance.index;

import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.storage.StoredFile;
import io.tensorlane.lance.storage.TableFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** Where the files of an index's segments lie. */
public final class IndexFiles {
  private IndexFiles() {}

  /** Inside the table's folder. */
  public static String folderOf(UUID segment) {
    return "_indices/" + segment;
  }

  /** The branch in which a segment was built: this one, or one that it descends from. */
  public static TableHandle holderOf(TableHandle table, UUID segment) {
    return table.branches().ancestors(table.branch()).stream()
        .filter(parent -> parent.has(folderOf(segment), TableFolder.Kind.FOLDER))
        .reduce((child, parent) -> parent)
        .orElse(table);
  }

  /** The function gives each file's new name. */
  public static void copy(
      TableFolder source, UUID from, TableFolder target, UUID to, UnaryOperator<String> rename)
      throws IOException {
    Path copy = Files.createTempFile("tensorlane-", ".lance");
    try {
      for (String name : source.list(folderOf(from))) {
        try (StoredFile file = source.open(folderOf(from) + "/" + name)) {
          Files.copy(file.from(0), copy, StandardCopyOption.REPLACE_EXISTING);
        }
        target.write(folderOf(to) + "/" + rename.apply(name), copy.toFile());
      }
    } finally {
      Files.delete(copy);
    }
  }
}
