package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableFolder;
import io.tensorlane.connector.lance.store.TableLocation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;

/**
 * Fragments whose files exist, and that no version holds yet. Not a record, which Kryo would
 * refuse.
 */
public final class WrittenFragments implements WriterCommitMessage {
  private static final long serialVersionUID = 1L;

  private final ArrayList<FragmentMetadata> fragments;

  WrittenFragments(List<FragmentMetadata> fragments) {
    this.fragments = new ArrayList<>(fragments);
  }

  /** Spark gives null for a task that did not finish. */
  public static WrittenFragments of(@Nullable WriterCommitMessage[] tasks) {
    return new WrittenFragments(
        Arrays.stream(tasks)
            .filter(Objects::nonNull)
            .flatMap(task -> ((WrittenFragments) task).fragments.stream())
            .toList());
  }

  public long rows() {
    return fragments.stream().mapToLong(FragmentMetadata::getPhysicalRows).sum();
  }

  public long bytes() {
    return files().stream()
        .mapToLong(file -> Objects.requireNonNullElse(file.getFileSizeBytes(), 0L))
        .sum();
  }

  /** Removes the files where that is possible. No version may hold them. */
  public void discard(TableLocation table) {
    files().forEach(file -> TableFiles.delete(table, file));
  }

  public int fragmentCount() {
    return fragments.size();
  }

  /** False if there are none. */
  boolean isIn(Dataset version) {
    Set<String> own = files().stream().map(DataFile::getPath).collect(Collectors.toSet());
    return version.getFragments().stream()
        .flatMap(fragment -> fragment.metadata().getFiles().stream())
        .anyMatch(file -> own.contains(file.getPath()));
  }

  /** A table that was dropped and made again meanwhile has lost them. */
  void requireFiles(TableLocation table) {
    if (files().stream().anyMatch(file -> TableFiles.isKnownMissing(table, file))) {
      throw LanceException.dropped(table);
    }
  }

  /** Records the files' checksums. What could not be read back must not be committed. */
  void seal(TableLocation table, List<Field> columns) {
    TableFolder folder = table.folder().orElse(null);
    if (folder == null) {
      return;
    }
    for (DataFile file : files()) {
      String path = TableFiles.pathOf(file);
      CheckedFile checked =
          TableFiles.read(table, folder, path, stored -> DataFileCheck.checkShape(stored, file));
      checked.requireReadable(columns);
      Checksums.record(table, path, checked.metadata().orElseThrow().buffers().get(0).position());
    }
  }

  List<FragmentMetadata> fragments() {
    return fragments;
  }

  List<DataFile> files() {
    return fragments.stream().flatMap(fragment -> fragment.getFiles().stream()).toList();
  }
}
