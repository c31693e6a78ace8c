package io.tensorlane.lance.storage;

import java.io.File;
import java.io.IOException;
import java.time.Instant;
import java.util.List;

/** A table's files, by their paths inside its folder. The empty path is the folder. */
public interface TableFolder {
  enum Kind {
    ABSENT,
    FILE,
    FOLDER
  }

  /** A file, by its path inside the table's folder. */
  record Entry(String path, long bytes, Instant modified) {}

  Kind kindOf(String path) throws IOException;

  /** The files at any depth of a subfolder. Empty if there is no such folder. */
  List<Entry> files(String path) throws IOException;

  /** The names directly inside a folder. Empty if there is no such folder. */
  List<String> list(String path) throws IOException;

  StoredFile open(String path) throws IOException;

  /** The file appears whole, in place of any other. Its folders are made. */
  void write(String path, byte[] content) throws IOException;

  /** The same, for content too large for memory. */
  void write(String path, File content) throws IOException;

  void deleteIfExists(String path) throws IOException;

  /** Removes a file or a subfolder with all in it, if it exists. It follows no symbolic link. */
  void deleteTree(String path) throws IOException;

  /** Removes the folder. It follows no symbolic link. */
  void deleteAll() throws IOException;
}
