package io.tensorlane.cli.convert;

import io.tensorlane.cli.source.DataPath;
import io.tensorlane.cli.source.FolderLayout;
import io.tensorlane.cli.source.FolderSwap;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.tfrecord.ExportSchema;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** A hidden folder beside the target, which takes the target's place only once it is complete. */
final class Staging implements AutoCloseable {
  private static final Pattern JOB_ID =
      Pattern.compile("-\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}([-.]c000)?");

  private final DataPath path;
  private final FileSystem files;
  private final FolderSwap swap;
  private final Path folder;

  Staging(DataPath path) throws IOException {
    this.path = path;
    files = path.fileSystem();
    // A link to a folder on another disk stays a link to it.
    Path target = path.behindLinks();
    if (target.isRoot()) {
      throw new UsageException(
          "The target cannot be the root of a file system. Name a folder in it.");
    }
    swap = new FolderSwap(files, target);
    folder = swap.fresh();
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
    files.cancelDeleteOnExit(folder);
    swap.run(replace);
  }

  @Override
  public void close() throws IOException {
    if (!swap.isHalfDone()) {
      files.delete(folder, true);
    }
    files.cancelDeleteOnExit(folder);
  }

  private void numberFiles(Path parent) throws IOException {
    Optional<Path> schema = Optional.empty();
    for (FileStatus entry : files.listStatus(parent)) {
      String name = entry.getPath().getName();
      if (entry.isDirectory()) {
        numberFiles(entry.getPath());
      } else if (name.startsWith("part-") && JOB_ID.matcher(name).find()) {
        FolderSwap.rename(
            files,
            entry.getPath(),
            new Path(
                parent,
                ExportSchema.FINGERPRINT
                    .matcher(JOB_ID.matcher(name).replaceFirst(""))
                    .replaceFirst("")));
      } else if (name.matches(ExportSchema.fileName("\\w+"))) {
        schema = Optional.of(entry.getPath());
      }
    }
    if (schema.isPresent()) {
      listFilesIn(schema.get());
    }
  }

  /** Their names no longer tie them to it. */
  private void listFilesIn(Path schemaFile) throws IOException {
    Map<String, Long> lengths = new HashMap<>();
    FolderLayout.of(path.at(schemaFile.getParent()))
        .files()
        .forEach(file -> lengths.put(file.relative(), file.status().getLen()));
    try (InputStream in = files.open(schemaFile);
        OutputStream out = files.create(new Path(schemaFile.getParent(), ExportSchema.LISTING))) {
      out.write(ExportSchema.parse(in.readAllBytes()).listing(lengths).toJson());
    }
    files.delete(schemaFile, false);
  }
}
