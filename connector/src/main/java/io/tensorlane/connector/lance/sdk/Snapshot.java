package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.UsageException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.FragmentMetadata;
import org.lance.ManifestSummary;

/**
 * All that planning needs of one version, read with one opening of the table. The fragments are
 * absent for the oldest tables, which can only be scanned whole.
 */
public record Snapshot(
    TableVersion version, Schema schema, long rows, Optional<List<FragmentSize>> fragments) {
  /** A part of the version, to scan by itself. */
  public Snapshot only(List<FragmentSize> part) {
    return new Snapshot(
        version, schema, part.stream().mapToLong(FragmentSize::liveRows).sum(), Optional.of(part));
  }

  /** Throws a {@link UsageException} if there is no such table or version. */
  public static Snapshot load(TableLocation table, VersionChoice choice) {
    return find(table, choice).orElseThrow(() -> TableFiles.noTable(table));
  }

  /** Empty if there is no table. */
  public static Optional<Snapshot> find(TableLocation table, VersionChoice choice) {
    try (Dataset latest = Datasets.openLatest(table).orElse(null)) {
      if (latest == null) {
        return Optional.empty();
      }
      long number = Versions.numberOf(choice, table, latest);
      if (number == latest.version()) {
        return Optional.of(of(table, latest));
      }
      try (Dataset older =
          number < 1 || number > latest.version()
              ? null
              : Datasets.checkOut(table, latest, number).orElse(null)) {
        if (older == null) {
          throw new UsageException(
              "The Lance table %s has no version %d. Versions start at 1, the latest is %d, and old ones may have been cleaned up."
                  .formatted(table, number, latest.version()));
        }
        return Optional.of(of(table, older));
      }
    }
  }

  static Snapshot of(TableLocation table, Dataset dataset) {
    try {
      return new Snapshot(
          new TableVersion(table, dataset.version(), Datasets.committedAt(dataset)),
          CData.schemaOf(dataset),
          dataset.countRows(),
          canListFragments(dataset)
              ? Optional.of(dataset.getFragments().stream().map(Snapshot::sizeOf).toList())
              : Optional.empty());
    } catch (Exception e) {
      throw LanceException.of("read", table, e);
    }
  }

  /** Listing aborts the process if the manifest lacks a fragment's row count. */
  static boolean canListFragments(Dataset dataset) {
    ManifestSummary summary = dataset.getVersion().getManifestSummary();
    return summary.getTotalFragments() == 0
        || (summary.getTotalDataFileRows() > 0 && summary.getTotalRows() == dataset.countRows());
  }

  private static FragmentSize sizeOf(Fragment fragment) {
    FragmentMetadata metadata = fragment.metadata();
    long bytes =
        metadata.getFiles().stream()
            .mapToLong(file -> Objects.requireNonNullElse(file.getFileSizeBytes(), 0L))
            .sum();
    return new FragmentSize(
        metadata.getId(), metadata.getPhysicalRows(), metadata.getNumRows(), bytes);
  }
}
