package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.lance.Dataset;
import org.lance.cleanup.CleanupPolicy;
import org.lance.cleanup.RemovalStats;
import org.lance.fragment.DataFile;

/**
 * Removes the untagged versions that were replaced before a time, and the files that only they
 * hold. A file that no version has held may be a running write's, so Lance keeps it until it is 7
 * days old.
 */
public record Cleanup(TableLocation table, Instant before) {
  public record Removed(long versions, long dataFiles, long bytes) {}

  public Removed run() {
    try (VersionLog log = new VersionLog(table);
        Dataset latest = Datasets.requireLatest(table)) {
      WriterFeatures.requireKnown(table, latest);
      SortedMap<Long, Instant> times = log.times();
      return BranchBases.sparing(
          expired(times), table, latest, log, () -> remove(latest, oldestKept(times)));
    }
  }

  /** The SDK has no dry run. This counts the data files of the versions that would go. */
  public Removed estimate() {
    try (VersionLog log = new VersionLog(table);
        Dataset latest = Datasets.requireLatest(table)) {
      Set<Long> old = expired(log.times());
      old.removeAll(BranchBases.among(old, table, latest, log));
      Map<String, DataFile> files = files(log, old::contains);
      files.keySet().removeAll(files(log, version -> !old.contains(version)).keySet());
      return new Removed(old.size(), files.size(), bytes(files.values()));
    }
  }

  private Removed remove(Dataset latest, long oldestKept) {
    // Lance skips all files that are newer than the oldest version it keeps, so one old tag would
    // keep them for good.
    boolean sweeps = table.folder().isPresent() && !VersionTags.list(table).isEmpty();
    Map<String, DataFile> left = sweeps ? allFiles() : Map.of();
    RemovalStats removed = cleanUp(latest, oldestKept);
    if (sweeps) {
      left.keySet().removeAll(allFiles().keySet());
    }
    List<DataFile> swept =
        left.values().stream().filter(file -> !TableFiles.isKnownMissing(table, file)).toList();
    swept.forEach(file -> TableFiles.delete(table, file));
    Checksums.sweep(table);
    return new Removed(
        removed.getOldVersions(),
        removed.getDataFilesRemoved() + swept.size(),
        removed.getBytesRemoved() + bytes(swept));
  }

  private Set<Long> expired(SortedMap<Long, Instant> times) {
    Set<Long> old = new HashSet<>(times.headMap(oldestKept(times)).keySet());
    old.removeAll(Set.copyOf(VersionTags.list(table).values()));
    return old;
  }

  /** The version that was current at the time, which a reader from then may still need. */
  private long oldestKept(SortedMap<Long, Instant> times) {
    return times.entrySet().stream()
        .filter(version -> !version.getValue().isAfter(before))
        .mapToLong(Map.Entry::getKey)
        .max()
        .orElse(0);
  }

  private RemovalStats cleanUp(Dataset latest, long oldestKept) {
    try {
      return latest.cleanupWithPolicy(
          CleanupPolicy.builder()
              .withBeforeVersion(oldestKept)
              .withDeleteUnverified(false)
              .withErrorIfTaggedOldVersions(false)
              .build());
    } catch (Exception e) {
      throw LanceException.of("vacuum", table, e);
    }
  }

  /** The table's own data files in some versions, by their paths. */
  private Map<String, DataFile> files(VersionLog log, LongPredicate versions) {
    Map<String, DataFile> files = new HashMap<>();
    // With the latest, so that no live file goes unseen if another vacuum gets in between.
    Stream.concat(log.times().keySet().stream(), Stream.of(log.latest()))
        .distinct()
        .filter(versions::test)
        .flatMap(
            number ->
                log
                    .with(number, version -> Fragments.of(table, version).values())
                    .orElseThrow(this::overtaken)
                    .stream())
        .flatMap(fragment -> fragment.getFiles().stream())
        .filter(file -> file.getBaseId().isEmpty())
        .forEach(file -> files.put(file.getPath(), file));
    return files;
  }

  private Map<String, DataFile> allFiles() {
    try (VersionLog log = new VersionLog(table)) {
      return files(log, version -> true);
    }
  }

  private LanceException overtaken() {
    return new LanceException(
        "Another job is removing versions of %s. Run the vacuum again.".formatted(table));
  }

  private static long bytes(Collection<DataFile> files) {
    return files.stream()
        .mapToLong(file -> Objects.requireNonNullElse(file.getFileSizeBytes(), 0L))
        .sum();
  }
}
