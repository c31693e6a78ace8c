package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.lance.Dataset;
import org.lance.Version;

/** A table's versions up to the one that was the latest when this was opened. */
public final class VersionLog implements AutoCloseable {
  /** The fingerprint is what {@link #at} needs to tell the operation of the next version. */
  public record Entry(Snapshot snapshot, String fingerprint, OperationKind operation) {}

  private final TableLocation table;
  private final Dataset latest;

  public VersionLog(TableLocation table) {
    this.table = table;
    this.latest = Datasets.openLatest(table).orElseThrow(() -> TableFiles.noTable(table));
  }

  public long latest() {
    return latest.version();
  }

  /** In ascending order. This reads every manifest. */
  public List<Long> numbers() {
    try {
      return latest.listVersions().stream()
          .map(Version::getId)
          .filter(number -> number <= latest())
          .sorted()
          .toList();
    } catch (Exception e) {
      throw LanceException.of("list the versions of", table, e);
    }
  }

  /** Empty if there is no such version. */
  public Optional<Instant> committedAt(long number) {
    return number == latest()
        ? Optional.of(Datasets.committedAt(latest))
        : with(number, Datasets::committedAt);
  }

  /** Empty if there is no such version. Takes the fingerprint of the one before, if it is known. */
  public Optional<Entry> at(long number, Optional<String> before) {
    return with(
        number,
        version -> {
          String fingerprint = Operations.fingerprint(table, version);
          return new Entry(
              Snapshot.of(table, version),
              fingerprint,
              before
                  .map(known -> Operations.between(table, known, version, fingerprint))
                  .orElse(number == 1 ? OperationKind.CREATE : OperationKind.UNKNOWN));
        });
  }

  @Override
  public void close() {
    latest.close();
  }

  <T> Optional<T> with(long number, Function<Dataset, T> read) {
    try (Dataset version =
        number < 1 || number > latest()
            ? null
            : Datasets.checkOut(table, latest, number).orElse(null)) {
      return Optional.ofNullable(version).map(read);
    }
  }
}
