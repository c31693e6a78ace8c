package io.tensorlane.lance.snapshot;

import io.tensorlane.format.UsageException;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.workaround.TransactionReads;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** A table's versions up to the one that was the latest when this was opened. */
public final class History implements AutoCloseable {
  public record Entry(Snapshot snapshot, Fingerprint fingerprint, OperationKind operation) {}

  private final OpenVersion latest;

  /** Closing this closes the version. */
  public History(OpenVersion latest) {
    this.latest = latest;
  }

  public TableVersion latest() {
    return latest.version();
  }

  /** Throws a {@link UsageException} if there is no such version. A tag is the handle's to find. */
  public Snapshot snapshot(Ref ref) {
    long number = numberOf(ref);
    return number == latest.number()
        ? Snapshot.of(latest)
        : latest
            .at(number, Snapshot::of)
            .orElseThrow(
                () ->
                    new UsageException(
                        "The Lance table %s has no version %d. Versions start at %s, the latest is %d, and old ones may have been cleaned up."
                            .formatted(
                                latest.table(),
                                number,
                                latest.table().isMain()
                                    ? "1"
                                    : "the one that the branch was made from",
                                latest.number())));
  }

  /** Each version's time, by its number. This reads every manifest. */
  public SortedMap<Long, Instant> times() {
    SortedMap<Long, Instant> times = new TreeMap<>();
    latest
        .table()
        .call("list the versions of", latest.dataset()::listVersions)
        .forEach(version -> times.put(version.getId(), version.getDataTime().toInstant()));
    return times.headMap(latest.number() + 1);
  }

  /** Empty if there is no such version. */
  public Optional<Instant> committedAt(long number) {
    return (number == latest.number()
            ? Optional.of(latest())
            : latest.at(number, OpenVersion::version))
        .map(TableVersion::committedAt);
  }

  /** Empty if there is no such version. Its operation shows only beside the one before. */
  public Optional<Entry> at(long number, Optional<Fingerprint> before) {
    return latest.at(
        number,
        version -> {
          Fingerprint own = Fingerprint.of(version);
          return new Entry(
              Snapshot.of(version),
              own,
              before
                  .map(known -> TransactionReads.operationOf(version, known, own))
                  .orElse(number == 1 ? OperationKind.CREATE : OperationKind.UNKNOWN));
        });
  }

  @Override
  public void close() {
    latest.close();
  }

  private long numberOf(Ref ref) {
    if (ref instanceof Ref.Numbered numbered) {
      return numbered.number();
    }
    return ref instanceof Ref.AsOf asOf && isAfter(latest().committedAt(), asOf.time())
        ? currentAt(asOf.time())
        : latest.number();
  }

  /** Bisects. A version that was vacuumed counts as early, as the oldest are the ones removed. */
  private long currentAt(Instant time) {
    long early = 0;
    long late = latest.number();
    boolean earlyExists = false;
    while (late - early > 1) {
      long middle = early + (late - early) / 2;
      Optional<Instant> committed = committedAt(middle);
      if (committed.isPresent() && isAfter(committed.get(), time)) {
        late = middle;
      } else {
        early = middle;
        earlyExists = committed.isPresent();
      }
    }
    if (!earlyExists) {
      throw new UsageException(
          "The Lance table %s has no version as of %s: it did not exist yet, or that version was cleaned up. The next one that it has is %d."
              .formatted(latest.table(), time, late));
    }
    return early;
  }

  /** Spark's times end at microseconds. */
  private static boolean isAfter(Instant committed, Instant time) {
    return committed.truncatedTo(ChronoUnit.MICROS).isAfter(time);
  }
}
