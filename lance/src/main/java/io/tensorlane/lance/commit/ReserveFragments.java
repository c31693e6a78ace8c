package io.tensorlane.lance.commit;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.snapshot.Ref;
import io.tensorlane.lance.workaround.ReservedFragmentIds;
import io.tensorlane.lance.write.WrittenFragments;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.lance.operation.Operation;

/**
 * Takes ids for the fragments of a compaction. With stable row ids, Lance enters them in the
 * indexes before it would number them itself.
 */
public final class ReserveFragments implements Change {
  private final int count;
  private long version;

  private ReserveFragments(int count) {
    this.count = count;
  }

  /** The same fragments with ids of their own. Some of the entries may be null. */
  public static List<WrittenFragments> numbered(TableHandle table, List<WrittenFragments> written) {
    int count =
        written.stream().filter(Objects::nonNull).mapToInt(WrittenFragments::fragmentCount).sum();
    if (count == 0 || table.folder().isEmpty()) {
      return written;
    }
    ReserveFragments reservation = new ReserveFragments(count);
    table.commit(reservation);
    try (OpenVersion reserved =
        table.snapshot(new Ref.Numbered(reservation.version)).version().open()) {
      AtomicInteger next = new AtomicInteger(ReservedFragmentIds.firstFree(reserved) - count);
      return written.stream()
          .map(
              some -> some == null ? null : some.numberedFrom(next.getAndAdd(some.fragmentCount())))
          .toList();
    }
  }

  @Override
  public Optional<Operation> plan(OpenVersion latest) {
    return Optional.of(org.lance.operation.ReserveFragments.builder().numFragments(count).build());
  }

  /** After a failure it reserves again, which only leaves some ids unused. */
  @Override
  public boolean isIn(OpenVersion any) {
    return false;
  }

  @Override
  public void committedAs(long number) {
    version = number;
  }
}
