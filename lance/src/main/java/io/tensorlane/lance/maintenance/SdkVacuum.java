package io.tensorlane.lance.maintenance;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.datafile.FragmentFiles;
import io.tensorlane.lance.snapshot.History;
import io.tensorlane.lance.workaround.BranchBases;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.Stream;
import org.lance.cleanup.CleanupPolicy;
import org.lance.cleanup.RemovalStats;
import org.lance.fragment.DataFile;

/** A vacuum on a store that only Lance reaches. Its dry run sees only versions and data files. */
record SdkVacuum(OpenVersion latest, Retention retention) {
  Vacuum.Removed run(boolean dryRun) {
    SortedMap<Long, Instant> times = new History(latest).times();
    SortedSet<Long> old = retention.expired(latest, times);
    if (dryRun) {
      Map<String, DataFile> files = dataFiles(old.stream());
      files
          .keySet()
          .removeAll(
              dataFiles(times.keySet().stream().filter(number -> !old.contains(number))).keySet());
      return new Vacuum.Removed(
          old.size(), files.size(), FragmentFiles.bytes(files.values()), 0, 0, 0);
    }
    CleanupPolicy policy =
        CleanupPolicy.builder()
            .withBeforeVersion(old.isEmpty() ? 0 : old.last() + 1)
            .withDeleteUnverified(!retention.keepsUnverified())
            .withErrorIfTaggedOldVersions(false)
            .build();
    RemovalStats removed =
        BranchBases.sparing(
            latest,
            () -> latest.table().call("vacuum", () -> latest.dataset().cleanupWithPolicy(policy)));
    return new Vacuum.Removed(
        removed.getOldVersions(),
        removed.getDataFilesRemoved(),
        removed.getBytesRemoved(),
        removed.getTransactionFilesRemoved(),
        removed.getIndexFilesRemoved(),
        removed.getDeletionFilesRemoved());
  }

  private Map<String, DataFile> dataFiles(Stream<Long> versions) {
    Map<String, DataFile> files = new HashMap<>();
    versions
        .flatMap(
            number ->
                latest
                    .at(number, OpenVersion::dataFiles)
                    .orElseThrow(() -> Vacuum.overtaken(latest.table())))
        .filter(FragmentFiles::isOwn)
        .forEach(file -> files.put(file.getPath(), file));
    return files;
  }
}
