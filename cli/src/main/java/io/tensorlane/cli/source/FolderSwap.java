package io.tensorlane.cli.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tensorlane.format.UsageException;
import java.io.IOException;
import java.util.UUID;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Puts a new folder in a target's place, which takes two renames. Both folders lie beside the
 * target under hidden names that tell which target they belong to, so that the next command can
 * finish the swap of one that was killed in between.
 */
public final class FolderSwap {
  private static final String NEW = "-new";
  private static final String OLD = "-old";

  private final FileSystem files;
  private final Path target;
  private final Path fresh;
  private final Path old;

  public FolderSwap(FileSystem files, Path target) {
    this(files, target, prefixOf(target) + UUID.randomUUID());
  }

  private FolderSwap(FileSystem files, Path target, String id) {
    this.files = files;
    this.target = target;
    fresh = new Path(target.getParent(), id + NEW);
    old = new Path(target.getParent(), id + OLD);
  }

  /** Where the new content goes. It is complete before the old is moved. */
  public Path fresh() {
    return fresh;
  }

  /** Whether the target has been moved away, so that the new folder must be kept. */
  public boolean isHalfDone() throws IOException {
    return files.exists(old) && files.exists(fresh);
  }

  public void run(boolean replace) throws IOException {
    boolean exists = files.exists(target);
    if (exists && !replace) {
      throw new UsageException(
          "%s was made by something else during the conversion, and is left as it is."
              .formatted(target));
    } else if (exists) {
      rename(files, target, old);
    }
    try {
      finish();
    } catch (IOException e) {
      if (exists && !files.exists(target)) {
        rename(files, old, target);
      }
      throw e;
    }
  }

  /** Finishes a swap that has left this path, or a folder above it, missing. */
  static void recover(FileSystem files, Path path) throws IOException {
    Path missing = null;
    for (Path each = path; !each.isRoot() && !files.exists(each); each = each.getParent()) {
      missing = each;
    }
    if (missing == null) {
      return;
    }
    String prefix = prefixOf(missing);
    for (FileStatus entry : files.listStatus(missing.getParent())) {
      String name = entry.getPath().getName();
      if (name.startsWith(prefix) && name.endsWith(OLD)) {
        FolderSwap swap = new FolderSwap(files, missing, StringUtils.removeEnd(name, OLD));
        // Without its new folder the swap was done, and the target was removed since.
        if (swap.isHalfDone()) {
          swap.finish();
          return;
        }
      }
    }
  }

  public static void rename(FileSystem files, Path from, Path to) throws IOException {
    if (!files.rename(from, to)) {
      throw new IOException("%s could not be renamed to %s.".formatted(from, to));
    }
  }

  private void finish() throws IOException {
    try {
      rename(files, fresh, target);
    } catch (IOException e) {
      // Another command may have just done it.
      if (files.exists(fresh) || !files.exists(target)) {
        throw e;
      }
    }
    files.delete(old, true);
  }

  /** A hash, since the name itself may be as long as a name can be. */
  private static String prefixOf(Path target) {
    return ".tensorlane-" + UUID.nameUUIDFromBytes(target.getName().getBytes(UTF_8)) + "-";
  }
}
