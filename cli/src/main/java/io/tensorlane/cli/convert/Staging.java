package io.tensorlane.cli.convert;

import io.tensorlane.cli.source.DataPath;
import io.tensorlane.format.UsageException;
import java.io.File;
import java.io.IOException;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** A hidden folder beside the target, which takes the target's place only once it is complete. */
final class Staging implements AutoCloseable {
  private static final Pattern JOB_ID =
      Pattern.compile("-\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}([-.]c000)?");

  private final FileSystem files;
  private final Path target;
  private final Path folder;
  private final Path replaced;

  Staging(DataPath path) throws IOException {
    files = path.fileSystem();
    Path given = path.qualified();
    // A link to a folder on another disk stays a link to it.
    target =
        "file".equals(given.toUri().getScheme())
            ? new Path("file", null, new File(given.toUri().getPath()).getCanonicalPath())
            : given;
    if (target.isRoot()) {
      throw new UsageException(
          "The target cannot be the root of a file system. Name a folder in it.");
    }
    String id = ".tensorlane-" + UUID.randomUUID();
    folder = new Path(target.getParent(), id + "-new");
    replaced = new Path(target.getParent(), id + "-old");
    if (!files.mkdirs(target.getParent())) {
      throw new IOException("The folder %s cannot be made.".formatted(target.getParent()));
    }
    files.mkdirs(folder);
    // Also when the user interrupts the command.
    files.deleteOnExit(folder);
  }

  String folderOf(Split split) {
    return (split.equals(Split.WHOLE) ? folder : new Path(folder, split.name())).toString();
  }

  /** Takes Spark's random job id out of the files' names, so that equal shards have equal names. */
  void numberFiles() throws IOException {
    numberFiles(folder);
  }

  void publish(boolean replace) throws IOException {
    boolean exists = files.exists(target);
    if (exists && !replace) {
      throw new UsageException(
          "%s was made by something else during the conversion, and is left as it is."
              .formatted(target));
    } else if (exists) {
      rename(target, replaced);
    }
    try {
      rename(folder, target);
    } catch (IOException e) {
      if (exists) {
        rename(replaced, target);
      }
      throw e;
    }
    files.delete(replaced, true);
  }

  @Override
  public void close() throws IOException {
    files.delete(folder, true);
    files.cancelDeleteOnExit(folder);
  }

  private void numberFiles(Path parent) throws IOException {
    for (FileStatus entry : files.listStatus(parent)) {
      String name = entry.getPath().getName();
      if (entry.isDirectory()) {
        numberFiles(entry.getPath());
      } else if (name.startsWith("part-") && JOB_ID.matcher(name).find()) {
        rename(entry.getPath(), new Path(parent, JOB_ID.matcher(name).replaceFirst("")));
      }
    }
  }

  private void rename(Path from, Path to) throws IOException {
    if (!files.rename(from, to)) {
      throw new IOException("%s could not be renamed to %s.".formatted(from, to));
    }
  }
}
