package io.tensorlane.lance.commit;

import static java.util.Objects.requireNonNull;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.datafile.Checksums;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.snapshot.Fragments;
import io.tensorlane.lance.snapshot.Snapshot;
import io.tensorlane.lance.snapshot.TableLayout;
import io.tensorlane.lance.write.FileSpec;
import io.tensorlane.lance.write.WrittenFragments;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.lance.Fragment;
import org.lance.FragmentMetadata;
import org.lance.operation.Delete;
import org.lance.operation.Operation;
import org.lance.operation.Update;
import org.roaringbitmap.RoaringBitmap;

/**
 * Deletes rows of a scanned version and adds others. The deletions are added to those of the latest
 * version, so no other job's are undone.
 */
public final class RowDelta implements Change {
  private final TableVersion scanned;
  private final Map<Integer, FragmentMetadata> before;
  private final Map<Integer, RoaringBitmap> deleted;
  private final Optional<FileSpec> files;
  private final WrittenFragments written;
  private final boolean exclusive;
  private final java.util.function.Predicate<Snapshot> mayMatch;
  private Map<Integer, FragmentMetadata> after = Map.of();

  /**
   * Without files, it can only delete.
   *
   * @param exclusive whether the change rests on which rows the table lacked, and so conflicts if
   *     another job has added any
   */
  public RowDelta(
      TableVersion scanned,
      DeletedRows deleted,
      Optional<FileSpec> files,
      WrittenFragments written,
      boolean exclusive) {
    this(scanned, deleted, files, written, exclusive, added -> true);
  }

  /** The test says whether fragments that other jobs have added count for an exclusive change. */
  public RowDelta(
      TableVersion scanned,
      DeletedRows deleted,
      Optional<FileSpec> files,
      WrittenFragments written,
      boolean exclusive,
      java.util.function.Predicate<Snapshot> mayMatch) {
    this.mayMatch = mayMatch;
    this.scanned = scanned;
    this.before = Fragments.of(scanned);
    this.deleted = deleted.byFragment();
    this.files = files;
    this.written = written;
    this.exclusive = exclusive;
  }

  @Override
  public Optional<Operation> plan(OpenVersion latest) {
    Map<Integer, FragmentMetadata> now = latest.fragments();
    requireNoConflict(latest);
    if (deleted.isEmpty()) {
      return files
          .filter(spec -> written.rows() > 0)
          .flatMap(spec -> new Append(spec, written, Set.of(), true).plan(latest, exclusive));
    }
    if (written.rows() > 0) {
      files.orElseThrow().columnsToAdd(TableLayout.of(latest), Set.of());
    }
    Map<Integer, FragmentMetadata> updated = writeDeletions(latest);
    List<Long> removed =
        deleted.keySet().stream()
            .filter(id -> !updated.containsKey(id))
            .map(Integer::longValue)
            .toList();
    after = new TreeMap<>(now);
    after.keySet().removeAll(deleted.keySet());
    after.putAll(updated);
    // Naming every fragment makes Lance refuse any other change of rows that gets in between.
    List<FragmentMetadata> named = List.copyOf((exclusive ? after : updated).values());
    return Optional.of(
        written.rows() == 0
            ? Delete.builder()
                .updatedFragments(named)
                .deletedFragmentIds(removed)
                .predicate("")
                .build()
            : Update.builder()
                .updatedFragments(named)
                .removedFragmentIds(removed)
                .newFragments(written.fragments())
                .build());
  }

  @Override
  public boolean isIn(OpenVersion version) {
    if (written.rows() > 0) {
      return written.isIn(version);
    }
    Map<Integer, FragmentMetadata> found = version.fragments();
    // Fragments that are gone without a trace were deleted. With new ones, they may have moved.
    return deleted.keySet().stream()
            .allMatch(
                id ->
                    after.containsKey(id)
                        ? Fragments.identical(after.get(id), found.get(id))
                        : !found.containsKey(id))
        && (deleted.keySet().stream().anyMatch(after::containsKey)
            || !Fragments.anyAdded(after, found));
  }

  @Override
  public WrittenFragments written() {
    return written;
  }

  private void requireNoConflict(OpenVersion latest) {
    Map<Integer, FragmentMetadata> now = latest.fragments();
    for (int id : deleted.keySet()) {
      FragmentMetadata read = requireNonNull(before.get(id));
      if (!Fragments.sameRows(read, now.get(id))) {
        throw scanned.conflict("deleted, moved or replaced rows that this one changes");
      } else if (written.rows() > 0 && !Fragments.sameFiles(read, now.get(id))) {
        throw scanned.conflict("changed the columns of rows that this one changes");
      }
    }
    List<FragmentSize> added =
        now.values().stream()
            .filter(fragment -> !Fragments.sameRows(fragment, before.get(fragment.getId())))
            .map(FragmentSize::of)
            .toList();
    if (exclusive && !added.isEmpty() && mayMatch.test(Snapshot.of(latest).only(added))) {
      throw scanned.conflict("added or moved rows, which this one might have matched");
    }
  }

  /** Gives the fragments that have rows left. */
  private Map<Integer, FragmentMetadata> writeDeletions(OpenVersion latest) {
    Map<Integer, FragmentMetadata> updated = new ConcurrentHashMap<>();
    // A parallel stream that throws would return while native calls still use the dataset.
    Queue<RuntimeException> failures = new ConcurrentLinkedQueue<>();
    deleted.keySet().parallelStream()
        .forEach(
            id -> {
              try {
                delete(latest, requireNonNull(latest.fragments().get(id)))
                    .ifPresent(rest -> updated.put(id, rest));
              } catch (RuntimeException e) {
                failures.add(e);
              }
            });
    if (!failures.isEmpty()) {
      throw failures.remove();
    }
    return updated;
  }

  /** Writes a deletion file. Empty if no row is left. */
  private Optional<FragmentMetadata> delete(OpenVersion latest, FragmentMetadata fragment) {
    RoaringBitmap offsets = requireNonNull(deleted.get(fragment.getId()));
    if (Integer.toUnsignedLong(offsets.last()) >= fragment.getPhysicalRows()) {
      throw new IllegalStateException("Lance would commit an offset beyond the fragment's end");
    } else if (offsets.getLongCardinality() == fragment.getNumRows()
        && Fragments.identical(fragment, before.get(fragment.getId()))) {
      return Optional.empty();
    }
    Optional<FragmentMetadata> rest =
        latest
            .table()
            .call(
                "delete rows of",
                () ->
                    Optional.ofNullable(
                        new Fragment(latest.dataset(), fragment)
                            .deleteRows(IntStream.of(offsets.toArray()).boxed().toList())));
    if (fragment.getNumRows() - rest.map(FragmentMetadata::getNumRows).orElse(0L)
        != offsets.getLongCardinality()) {
      throw scanned.conflict("deleted or updated rows that this one changes");
    }
    rest.ifPresent(left -> Checksums.recordDeletions(latest.table(), left));
    return rest;
  }
}
