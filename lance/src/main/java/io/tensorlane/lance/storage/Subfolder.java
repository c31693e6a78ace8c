package io.tensorlane.lance.storage;

import java.io.File;
import java.io.IOException;
import java.util.List;

/** A folder inside a table's, such as a branch's. */
public record Subfolder(TableFolder parent, String name) implements TableFolder {
  @Override
  public Kind kindOf(String path) throws IOException {
    return parent.kindOf(inside(path));
  }

  @Override
  public List<Entry> files(String path) throws IOException {
    return parent.files(inside(path)).stream()
        .map(
            file ->
                new Entry(file.path().substring(name.length() + 1), file.bytes(), file.modified()))
        .toList();
  }

  @Override
  public List<String> list(String path) throws IOException {
    return parent.list(inside(path));
  }

  @Override
  public StoredFile open(String path) throws IOException {
    return parent.open(inside(path));
  }

  @Override
  public void write(String path, byte[] content) throws IOException {
    parent.write(inside(path), content);
  }

  @Override
  public void write(String path, File content) throws IOException {
    parent.write(inside(path), content);
  }

  @Override
  public void deleteIfExists(String path) throws IOException {
    parent.deleteIfExists(inside(path));
  }

  @Override
  public void deleteTree(String path) throws IOException {
    parent.deleteTree(inside(path));
  }

  @Override
  public void deleteAll() throws IOException {
    parent.deleteTree(name);
  }

  private String inside(String path) {
    return path.isEmpty() ? name : name + "/" + path;
  }
}
