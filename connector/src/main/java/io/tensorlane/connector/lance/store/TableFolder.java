package io.tensorlane.connector.lance.store;

import java.io.IOException;
import java.util.List;

/** A table's files, by their paths inside its folder. The empty path is the folder. */
public interface TableFolder {
  enum Kind {
    ABSENT,
    FILE,
    FOLDER
  }

  Kind kindOf(String path) throws IOException;

  /** The names in the folder itself. */
  List<String> list() throws IOException;

  StoredFile open(String path) throws IOException;

  void deleteIfExists(String path) throws IOException;

  /** Removes the folder. It follows no symbolic link. */
  void deleteAll() throws IOException;
}
