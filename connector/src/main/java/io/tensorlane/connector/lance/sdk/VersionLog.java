package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import java.time.Instant;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.lance.Dataset;

/** A table's versions up to the one that was the latest when this was opened. */
public final class VersionLog implements AutoCloseable {
  /** The fingerprint is what {@link #at} needs to tell the operation of the next version. */
  public record Entry(Snapshot snapshot, String fingerprint, OperationKind operation) {}

  private final TableLocation table;
  private final Dataset latest;

  public VersionLog(TableLocation table) {
    this.table = table;
    this.latest = Datasets.requireLatest(table);
  }

  public long latest() {
    return latest.version();
  }

  /** Each version's time, by its number. This reads every manifest. */
  public SortedMap<Long, Instant> times() {
    try {
      SortedMap<Long, Instant> times = new TreeMap<>();
      latest
          .listVersions()
          .forEach(version -> times.put(version.getId(), version.getDataTime().toInstant()));
      return times.headMap(latest() + 1);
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
