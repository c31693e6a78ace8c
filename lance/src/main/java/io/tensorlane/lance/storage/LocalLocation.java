package io.tensorlane.lance.storage;

import io.tensorlane.lance.storage.TableFolder.Kind;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileUtil;

/** A table at an absolute local path. */
public record LocalLocation(String root) implements TableLocation, TableFolder {
  /** A new place among the JVM's temporary files, which the caller deletes. */
  public static LocalLocation temporary() {
    return new LocalLocation(
        new File(System.getProperty("java.io.tmpdir"), "tensorlane-" + UUID.randomUUID())
            .getAbsolutePath());
  }

  @Override
  public Address address() {
    return new Address(root, Map.of());
  }

  @Override
  public Optional<TableFolder> folder() {
    return Optional.of(this);
  }

  @Override
  public String explain(String message) {
    return message;
  }

  @Override
  public Kind kindOf(String path) {
    Path file = Path.of(root, path);
    return Files.isDirectory(file) ? Kind.FOLDER : Files.notExists(file) ? Kind.ABSENT : Kind.FILE;
  }

  @Override
  public List<String> list(String path) throws IOException {
    try (Stream<Path> entries = Files.list(Path.of(root, path))) {
      return entries.map(entry -> entry.getFileName().toString()).toList();
    } catch (NoSuchFileException | NotDirectoryException absent) {
      return List.of();
    }
  }

  @Override
  public List<Entry> files(String path) throws IOException {
    List<Entry> files = new ArrayList<>();
    for (String name : list(path)) {
      String inside = path + "/" + name;
      try {
        BasicFileAttributes file =
            Files.readAttributes(
                Path.of(root, inside), BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        files.addAll(
            file.isDirectory()
                ? files(inside)
                : List.of(new Entry(inside, file.size(), file.lastModifiedTime().toInstant())));
      } catch (NoSuchFileException gone) {
        // A running write has renamed or removed it.
      }
    }
    return files;
  }

  @Override
  public StoredFile open(String path) throws IOException {
    RandomAccessFile file = new RandomAccessFile(new File(root, path), "r");
    return new StoredFile() {
      @Override
      public long size() throws IOException {
        return file.length();
      }

      @Override
      public InputStream from(long position) throws IOException {
        return Channels.newInputStream(file.getChannel().position(position));
      }

      @Override
      public void close() throws IOException {
        file.close();
      }
    };
  }

  @Override
  public void deleteIfExists(String path) throws IOException {
    Files.deleteIfExists(Path.of(root, path));
  }

  @Override
  public void write(String path, byte[] content) throws IOException {
    write(path, new ByteArrayInputStream(content));
  }

  @Override
  public void write(String path, File content) throws IOException {
    try (InputStream bytes = new FileInputStream(content)) {
      write(path, bytes);
    }
  }

  private void write(String path, InputStream content) throws IOException {
    Path file = Path.of(root, path);
    Path unfinished = file.resolveSibling(".unfinished-" + UUID.randomUUID());
    Files.createDirectories(file.getParent());
    try {
      Files.copy(content, unfinished);
      Files.move(unfinished, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(unfinished);
    }
  }

  @Override
  public void deleteTree(String path) throws IOException {
    Path tree = Path.of(root, path);
    if (!FileUtil.fullyDelete(tree.toFile()) && Files.exists(tree, LinkOption.NOFOLLOW_LINKS)) {
      throw new IOException("Some files are left in " + tree);
    }
  }

  @Override
  public void deleteAll() throws IOException {
    // The rename keeps a half-removed table from being read.
    Path gone = Path.of(root).resolveSibling(".dropped-" + UUID.randomUUID());
    if (!FileUtil.fullyDelete(Files.move(Path.of(root), gone).toFile())) {
      throw new IOException("Some files are left in " + gone);
    }
  }

  @Override
  public String toString() {
    return root;
  }
}
