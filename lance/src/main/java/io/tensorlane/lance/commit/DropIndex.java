package io.tensorlane.lance.commit;

import io.tensorlane.api.CommitConflictException;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.index.IndexSpec;
import io.tensorlane.lance.index.TableIndex;
import io.tensorlane.lance.workaround.IndexAudit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.lance.index.Index;
import org.lance.operation.Operation;

/** Removes the index of this name, if there is one. */
public record DropIndex(String name) implements Change {
  @Override
  public Optional<Operation> plan(OpenVersion latest) {
    return TableIndex.named(latest, name)
        .map(
            index ->
                org.lance.operation.CreateIndex.builder()
                    .withRemovedIndices(index.segments())
                    .build());
  }

  @Override
  public boolean isIn(OpenVersion version) {
    return TableIndex.named(version, name).isEmpty();
  }

  /**
   * For segments that were just committed on top of a version. Lance takes them even if their
   * column was updated in place or dropped after that. The connector would not use them then, but
   * other clients would.
   */
  static void ifStale(TableHandle table, IndexSpec spec, long checked, Set<UUID> segments) {
    try (OpenVersion latest = table.openLatest()) {
      TableIndex index = TableIndex.named(latest, spec.name()).orElse(null);
      if (latest.number() == checked + 1 || index == null) {
        return;
      }
      List<Index> built =
          index.segments().stream().filter(segment -> segments.contains(segment.uuid())).toList();
      Set<Integer> fields = TableIndex.fieldPaths(latest).keySet();
      if (built.isEmpty()
          || ((fields.isEmpty() || fields.containsAll(index.fieldIds()))
              && IndexAudit.of(index.only(built)) != IndexAudit.Verdict.STALE)) {
        return;
      }
    }
    table.commit(new DropIndex(spec.name()));
    throw new CommitConflictException(
        "Conflict: another job changed the column '%s' of %s while it was indexed, so the index '%s' was dropped. Build it again."
            .formatted(spec.column(), table, spec.name()));
  }
}
