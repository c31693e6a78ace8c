package io.tensorlane.lance.maintenance;

import io.tensorlane.api.CommitConflictException;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.datafile.Checksums;
import io.tensorlane.lance.datafile.FileMessages;
import io.tensorlane.lance.datafile.FileMessages.Manifest;
import io.tensorlane.lance.datafile.FragmentFiles;
import io.tensorlane.lance.datafile.ManifestFile;
import io.tensorlane.lance.index.IndexFiles;
import io.tensorlane.lance.partition.PartitionMarks;
import io.tensorlane.lance.snapshot.Branches;
import io.tensorlane.lance.storage.TableFolder;
import io.tensorlane.lance.workaround.WriterFeatures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Removes a branch's old versions, and the files that only they hold. It lists the files itself:
 * the SDK's cleanup has no dry run, and skips all that is newer than the oldest tag.
 */
public record Vacuum(TableHandle table, Retention retention) {
  /** As in Lance, no write is taken to run for longer. */
  private static final Duration LONGEST_WRITE = Duration.ofDays(7);

  private static final String DATA = "data";
  private static final String DELETIONS = "_deletions";
  private static final String INDEXES = "_indices";
  private static final String TRANSACTIONS = "_transactions";

  /** The one group that matches is what a manifest refers to. Any other file is not Lance's. */
  private static final Pattern OWNED =
      Pattern.compile(
          "(data/[\\w-]+)(?:\\.lance|/[\\w-]+\\.blob)|(_deletions/[\\d-]+)\\.(?:arrow|bin)|(_indices/[^/]+)/.+|(_transactions/[\\w-]+\\.txn)|(_versions/\\.tmp.*)");

  /** The bytes are those of all files, the manifests included. */
  public record Removed(
      long versions,
      long dataFiles,
      long bytes,
      long transactionFiles,
      long indexFiles,
      long deletionFiles) {}

  /** A dry run counts the same, and removes nothing. */
  public Removed run(boolean dryRun) {
    try (OpenVersion latest = table.openLatest()) {
      WriterFeatures.requireKnown(latest);
      return table.folder().isEmpty()
          ? new SdkVacuum(latest, retention).run(dryRun)
          : table.call("vacuum", () -> run(latest, table.folder().get(), dryRun));
    }
  }

  private Removed run(OpenVersion latest, TableFolder folder, boolean dryRun) throws IOException {
    // The files come first, so that any commit of one of them is seen.
    List<TableFolder.Entry> files = new ArrayList<>();
    for (String part : List.of(DATA, DELETIONS, INDEXES, TRANSACTIONS, ManifestFile.FOLDER)) {
      files.addAll(folder.files(part));
    }
    NavigableMap<Long, String> manifests = ManifestFile.list(table);
    SortedMap<Long, Instant> times = new TreeMap<>();
    manifests
        .tailMap(1L)
        .forEach(
            (number, path) ->
                times.put(number, read(table, path, manifest -> manifest.outline().committedAt())));
    List<String> old = retention.expired(latest, times).stream().map(manifests::get).toList();
    Set<String> doomed = Set.copyOf(old);

    Set<String> verified = new HashSet<>();
    Set<String> kept = new HashSet<>();
    manifests
        .values()
        .forEach(
            path ->
                (doomed.contains(path) ? verified : kept)
                    .addAll(read(table, path, Vacuum::contents)));
    // Another client may have removed the version at which a branch starts, and kept its files.
    for (Branches.Entry other : Branches.list(latest)) {
      TableHandle branch = table.on(other.name());
      if (!branch.equals(table)) {
        ManifestFile.list(branch)
            .values()
            .forEach(path -> kept.addAll(read(branch, path, Vacuum::contents)));
      }
    }
    Instant settled = Instant.now().minus(LONGEST_WRITE);
    List<TableFolder.Entry> unused =
        files.stream()
            .filter(
                file ->
                    ownerOf(file)
                        .filter(owner -> !kept.contains(owner))
                        .filter(
                            owner ->
                                verified.contains(owner)
                                    || !retention.keepsUnverified()
                                    || file.modified().isBefore(settled))
                        .isPresent())
            .toList();
    if (!dryRun) {
      remove(folder, old, unused);
    }
    return new Removed(
        old.size(),
        count(unused, DATA),
        Stream.concat(unused.stream(), files.stream().filter(file -> doomed.contains(file.path())))
            .mapToLong(TableFolder.Entry::bytes)
            .sum(),
        count(unused, TRANSACTIONS),
        count(unused, INDEXES),
        count(unused, DELETIONS));
  }

  /** The manifests go first, so that a failure leaves no version without its files. */
  private void remove(TableFolder folder, List<String> manifests, List<TableFolder.Entry> files)
      throws IOException {
    if (!manifests.isEmpty()) {
      // Lance counts up from this hint, which older clients leave behind, and would stop at a gap.
      folder.deleteIfExists(ManifestFile.FOLDER + "/latest_version_hint.json");
    }
    for (String manifest : manifests) {
      folder.deleteIfExists(manifest);
    }
    Set<String> emptied = new HashSet<>();
    for (TableFolder.Entry file : files) {
      folder.deleteIfExists(file.path());
      ownerOf(file).filter(owner -> file.path().startsWith(owner + "/")).ifPresent(emptied::add);
    }
    for (String subfolder : emptied) {
      if (folder.files(subfolder).isEmpty()) {
        folder.deleteTree(subfolder);
      }
    }
    FragmentFiles.sweep(table, Checksums.FOLDER, PartitionMarks.FOLDER);
  }

  private static <T> T read(TableHandle branch, String path, ManifestFile.Reading<T> reading) {
    return ManifestFile.at(branch, path, reading).orElseThrow(() -> overtaken(branch));
  }

  static CommitConflictException overtaken(TableHandle table) {
    return new CommitConflictException(
        "Another job is removing versions of %s. Run the vacuum again.".formatted(table));
  }

  /**
   * All that a version refers to, in whichever branch's folder. Each file has a name of its own.
   */
  private static Set<String> contents(ManifestFile file) throws IOException {
    Manifest manifest = file.whole();
    Set<String> owners = new HashSet<>(Set.of(TRANSACTIONS + "/" + manifest.getTransactionFile()));
    for (Manifest.Fragment fragment : manifest.getFragmentsList()) {
      fragment
          .getFilesList()
          .forEach(
              data -> owners.add(DATA + "/" + StringUtils.removeEnd(data.getPath(), ".lance")));
      if (fragment.hasDeletions()) {
        owners.add(
            FragmentFiles.deletionsName(
                fragment.getId(),
                fragment.getDeletions().getReadVersion(),
                fragment.getDeletions().getId()));
      }
    }
    if (manifest.hasIndexSection()) {
      for (FileMessages.IndexSection.Index index :
          FileMessages.IndexSection.parseFrom(file.section(manifest.getIndexSection()))
              .getIndexesList()) {
        ByteBuffer id = index.getId().getUuid().asReadOnlyByteBuffer();
        owners.add(IndexFiles.folderOf(new UUID(id.getLong(), id.getLong())));
      }
    }
    return owners;
  }

  private static Optional<String> ownerOf(TableFolder.Entry file) {
    Matcher path = OWNED.matcher(file.path());
    return path.matches()
        ? IntStream.rangeClosed(1, path.groupCount())
            .mapToObj(path::group)
            .filter(Objects::nonNull)
            .findAny()
        : Optional.empty();
  }

  private static long count(List<TableFolder.Entry> files, String folder) {
    return files.stream().filter(file -> file.path().startsWith(folder + "/")).count();
  }
}
