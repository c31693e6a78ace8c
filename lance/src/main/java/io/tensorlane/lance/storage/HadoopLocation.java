package io.tensorlane.lance.storage;

import io.tensorlane.format.HadoopSettings;
import io.tensorlane.lance.storage.TableFolder.Kind;
import io.tensorlane.lance.storage.bridge.Bridge;
import io.tensorlane.lance.storage.bridge.Mount;
import io.tensorlane.lance.storage.bridge.OpenFile;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/** A table on a Hadoop file system, which Lance reaches through the {@link Bridge}. */
public final class HadoopLocation implements TableLocation, TableFolder {
  private static final long serialVersionUID = 1L;

  private final URI root;
  private final String user;
  private final HadoopSettings settings;

  /** Keeps the mount, and so the client, open for as long as this table is in use. */
  @SuppressWarnings("unused")
  private transient volatile @Nullable Mount held;

  /** The root is fully qualified. */
  public HadoopLocation(Path root, Configuration hadoop) throws IOException {
    this.root = root.toUri();
    this.user = UserGroupInformation.getCurrentUser().getUserName();
    this.settings = new HadoopSettings(hadoop);
  }

  @Override
  public Address address() {
    Mount mount = mount();
    return new Address(mount.uri(), mount.storageOptions(), mount);
  }

  @Override
  public Address lastingAddress() {
    Mount mount = mount();
    return new Address(Mount.LASTING_URI, mount.lastingOptions(), mount);
  }

  @Override
  public Optional<TableFolder> folder() {
    return Optional.of(this);
  }

  @Override
  public String explain(String message) {
    return mount().explain(message);
  }

  @Override
  public Kind kindOf(String path) throws IOException {
    try {
      return checkedMount().files().getFileStatus(inside(path)).isDirectory()
          ? Kind.FOLDER
          : Kind.FILE;
    } catch (FileNotFoundException absent) {
      return Kind.ABSENT;
    }
  }

  @Override
  public List<String> list(String path) throws IOException {
    return mount().folder().list(inside(path)).stream()
        .map(entry -> entry.getPath().getName())
        .toList();
  }

  @Override
  public List<Entry> files(String path) throws IOException {
    List<Entry> files = new ArrayList<>();
    for (FileStatus file : mount().folder().list(inside(path))) {
      String inside = path + "/" + file.getPath().getName();
      files.addAll(
          file.isDirectory()
              ? files(inside)
              : List.of(
                  new Entry(
                      inside, file.getLen(), Instant.ofEpochMilli(file.getModificationTime()))));
    }
    return files;
  }

  @Override
  public StoredFile open(String path) throws IOException {
    Mount mount = checkedMount();
    Optional<byte[]> manifest = mount.folder().manifest(inside(path));
    if (manifest.isPresent()) {
      return StoredFile.of(manifest.get());
    }
    OpenFile file = mount.folder().open(inside(path));
    return new StoredFile() {
      @Override
      public long size() {
        return file.length();
      }

      @Override
      public InputStream from(long position) throws IOException {
        return file.from(position);
      }

      @Override
      public void close() {
        try {
          file.close();
        } finally {
          Reference.reachabilityFence(mount);
        }
      }
    };
  }

  @Override
  public void deleteIfExists(String path) throws IOException {
    checkedMount().folder().delete(inside(path));
  }

  @Override
  public void write(String path, byte[] content) throws IOException {
    mount().folder().write(inside(path), new ByteArrayInputStream(content), /* replace= */ true);
  }

  @Override
  public void write(String path, File content) throws IOException {
    try (InputStream bytes = new FileInputStream(content)) {
      mount().folder().write(inside(path), bytes, /* replace= */ true);
    }
  }

  @Override
  public void deleteTree(String path) throws IOException {
    checkedMount().folder().deleteTree(inside(path));
  }

  @Override
  public void deleteAll() throws IOException {
    checkedMount().folder().deleteTree(new Path(root));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof HadoopLocation location
        && root.equals(location.root)
        && user.equals(location.user);
  }

  @Override
  public int hashCode() {
    return root.hashCode();
  }

  @Override
  public String toString() {
    return new Path(root).toString();
  }

  private Mount mount() {
    try {
      Mount mount = Bridge.mount(new Path(root), settings::configuration);
      held = mount;
      return mount;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Mount checkedMount() throws IOException {
    try {
      return mount();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private Path inside(String path) {
    return new Path(root.getScheme(), root.getAuthority(), root.getPath() + "/" + path);
  }
}
