package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.UnfitDataException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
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

  /** Whether this failure is the refusal of pages that no repair could make readable. */
  public static boolean wouldBeMisread(UnfitDataException failure) {
    return String.valueOf(failure.getMessage()).contains(CheckedFile.MISREAD);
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

  List<FragmentMetadata> fragments() {
    return fragments;
  }

  List<DataFile> files() {
    return fragments.stream().flatMap(fragment -> fragment.getFiles().stream()).toList();
  }
}
