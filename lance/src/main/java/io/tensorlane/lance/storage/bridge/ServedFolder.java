package io.tensorlane.lance.storage.bridge;

import io.tensorlane.lance.storage.bridge.OpenFile.Sink;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;

/** A table's folder with the manners of an object store: a file appears whole, or not at all. */
public final class ServedFolder {
  private static final String UNFINISHED = ".unfinished-";

  private static final Set<String> NO_NAMES = Set.of("", ".", "..");

  /** Where a rename is atomic, and fails if its target exists. */
  private static final Set<String> ATOMIC_SCHEMES = Set.of("hdfs", "webhdfs", "swebhdfs");

  /** Lance gives each file in these folders, of main or of a branch, a new random name. */
  private static final Pattern IMMUTABLE =
      Pattern.compile("(/?tree/[^/]+)?/?(data|_deletions|_indices)/.+");

  private final UUID id = UUID.randomUUID();
  private final Path root;
  private final ManifestCache manifests;
  private final OpenFiles openFiles;
  private final FileSystem files;

  ServedFolder(Path root, FileSystem files, ManifestCache manifests, OpenFiles openFiles) {
    this.root = root;
    this.files = files;
    this.manifests = manifests;
    this.openFiles = openFiles;
  }

  /** Refuses a key that would lead out of the table. */
  Path pathOf(String key) throws Refusal {
    List<String> names = List.of(key.split("/", -1));
    if (!names.get(0).equals(Mount.TABLE) || names.stream().anyMatch(NO_NAMES::contains)) {
      throw new Refusal(Refusal.FORBIDDEN, "'%s' lies outside the table".formatted(key));
    }
    URI uri = root.toUri();
    return new Path(
        uri.getScheme(), uri.getAuthority(), uri.getPath() + key.substring(Mount.TABLE.length()));
  }

  FileStatus statusOfFile(Path path) throws IOException {
    FileStatus status = files.getFileStatus(path);
    if (!status.isFile()) {
      throw new FileNotFoundException(path + " is a folder");
    }
    return status;
  }

  public List<FileStatus> list(Path folder) throws IOException {
    try {
      return Stream.of(files.listStatus(folder))
          .filter(entry -> !entry.getPath().getName().startsWith(UNFINISHED))
          // Listing a file gives that file.
          .filter(entry -> entry.getPath().depth() > folder.depth())
          .toList();
    } catch (FileNotFoundException absent) {
      return List.of();
    }
  }

  /** Sees the file as it is now. Lance's next reads of it then ask the NameNode nothing. */
  public OpenFile open(Path path) throws IOException {
    if (isImmutable(path)) {
      return openFiles.openAnew(files, path);
    }
    OpenFile file = new OpenFile(files, path);
    file.connect();
    return file;
  }

  /** The bytes that Lance is served too. Empty for another kind of file, or a very large one. */
  public Optional<byte[]> manifest(Path path) throws IOException {
    if (!ManifestCache.isManifest(path)) {
      return Optional.empty();
    }
    FileStatus status = statusOfFile(path);
    return ManifestCache.keeps(status)
        ? Optional.of(manifests.get(id, status, () -> files.open(path)))
        : Optional.empty();
  }

  boolean isImmutable(Path file) {
    return file.depth() > root.depth()
        && IMMUTABLE
            .matcher(file.toUri().getPath().substring(root.toUri().getPath().length()))
            .matches();
  }

  OpenFile openImmutable(Path path) throws IOException {
    return openFiles.reuse(files, path);
  }

  void read(FileStatus status, long start, long end, Sink sink) throws IOException {
    if (ManifestCache.keeps(status)) {
      byte[] whole = manifests.get(id, status, () -> files.open(status.getPath()));
      sink.open().write(whole, (int) start, (int) (end - start));
      return;
    }
    try (OpenFile file = open(status.getPath())) {
      file.copy(start, end, sink);
    }
  }

  /** Without replace, this is Lance's commit: of those who race for a name, one wins. */
  public void write(Path file, InputStream content, boolean replace) throws IOException {
    Path unfinished = new Path(file.getParent(), UNFINISHED + UUID.randomUUID());
    try {
      OutputStream out = create(unfinished);
      try {
        content.transferTo(out);
        out.close();
      } finally {
        // Not try-with-resources, which fails when a broken stream throws its first failure again.
        IOUtils.closeStream(out);
      }
      if (replace) {
        FileUtil.rename(files, unfinished, file, Options.Rename.OVERWRITE);
      } else {
        requireAtomicRename(unfinished);
        if (!files.rename(unfinished, file)) {
          throw files.exists(file)
              ? new Refusal(Refusal.EXISTS, file + " exists")
              : new IOException(file + " could not be put in place");
        }
      }
    } catch (IOException e) {
      discard(unfinished, e);
      throw e;
    } finally {
      forget(file);
    }
  }

  void copy(Path from, Path to, boolean replace) throws IOException {
    try (InputStream content = files.open(from)) {
      write(to, content, replace);
    }
  }

  OutputStream create(Path file) throws IOException {
    return files.create(inside(file), /* overwrite= */ false);
  }

  public void delete(Path file) throws IOException {
    try {
      files.delete(inside(file), /* recursive= */ false);
    } finally {
      forget(file);
    }
  }

  public void deleteTree(Path tree) throws IOException {
    try {
      files.delete(tree, /* recursive= */ true);
    } finally {
      openFiles.forgetAll();
    }
  }

  /** The next read opens the file again. A change that failed may still have landed. */
  void forget(Path file) {
    openFiles.forget(file);
  }

  /** Never hides the failure that is the reason for it. */
  void discard(Path file, IOException reason) {
    try {
      delete(file);
    } catch (IOException e) {
      reason.addSuppressed(e);
    }
  }

  @Override
  public String toString() {
    return root.toString();
  }

  /** The table's own name is a key too, and writing that would touch the folder above. */
  private Path inside(Path file) throws Refusal {
    if (file.depth() <= root.depth()) {
      throw new Refusal(Refusal.FORBIDDEN, "The table's folder is not a file");
    }
    return file;
  }

  private void requireAtomicRename(Path existing) throws IOException {
    String scheme = files.resolvePath(existing).toUri().getScheme();
    if (!ATOMIC_SCHEMES.contains(scheme)) {
      throw new Refusal(
          Refusal.FORBIDDEN,
          "it lies on a file system of the kind '%s', where one of two racing commits could be lost. Write to it by its own address."
              .formatted(scheme));
    }
  }
}
