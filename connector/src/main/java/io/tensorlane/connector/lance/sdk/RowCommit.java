package io.tensorlane.connector.lance.sdk;

import static java.util.Objects.requireNonNull;

import io.tensorlane.connector.interop.Unchecked;
import io.tensorlane.connector.lance.store.TableLocation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.FragmentMetadata;
import org.lance.Transaction;
import org.lance.operation.Delete;
import org.lance.operation.Update;
import org.roaringbitmap.RoaringBitmap;

/**
 * Deletes rows of a scanned version and adds others, in one new version. The deletions are added to
 * those of the latest version, so no other job's are undone.
 */
public final class RowCommit {
  private final TableVersion scanned;
  private final TableLocation table;
  private final Optional<FileSpec> files;
  private final CommitLoop loop;

  /** Without files, it can only delete. */
  public RowCommit(TableVersion scanned, Optional<FileSpec> files) {

    this.scanned = scanned;
    this.table = scanned.location();
    this.files = files;
    this.loop = new CommitLoop(table);
  }

  /**
   * Commits, or throws if another job has got in the way.
   *
   * @param exclusive whether the change rests on which rows the table lacked, and so must fail if
   *     another job has added any
   */
  public void run(DeletedRows deleted, WrittenFragments written, boolean exclusive) {
    if (exclusive || !deleted.byFragment().isEmpty() || written.rows() > 0) {
      try (Dataset before = Datasets.open(scanned)) {
        loop.run(
            new RowChange(Fragments.of(table, before), deleted.byFragment(), written, exclusive));
      }
    }
  }

  /** Removes the files of a change that has failed, unless a version may hold them. */
  public void abandon(WrittenFragments written) {
    loop.abandon(written);
  }

  private static void rethrow(CompletableFuture<Void> finished) {
    try {
      finished.join();
    } catch (CompletionException e) {
      throw Unchecked.raise(requireNonNull(e.getCause()));
    }
  }

  private final class RowChange implements Change {
    private final Map<Integer, FragmentMetadata> before;
    private final Map<Integer, RoaringBitmap> deleted;
    private final WrittenFragments written;
    private final boolean exclusive;
    private Map<Integer, FragmentMetadata> after = Map.of();

    RowChange(
        Map<Integer, FragmentMetadata> before,
        Map<Integer, RoaringBitmap> deleted,
        WrittenFragments written,
        boolean exclusive) {
      this.before = before;
      this.deleted = deleted;
      this.written = written;
      this.exclusive = exclusive;
    }

    @Override
    public Optional<Transaction> plan(@Nullable Dataset latest) {
      if (latest == null) {
        throw LanceException.dropped(table);
      }
      written.requireFiles(table);
      Map<Integer, FragmentMetadata> now = Fragments.of(table, latest);
      requireNoConflict(now);
      if (deleted.isEmpty()) {
        return files.flatMap(
            spec ->
                new Transactions(spec, written, Optional.empty())
                    .append(latest, Set.of(), exclusive));
      }
      RewriteCheck.requirePlainRowIds(table, latest);
      if (written.rows() > 0) {
        TableLayout.of(table, latest).columnsToAdd(files.orElseThrow(), Set.of());
      }
      Map<Integer, FragmentMetadata> updated = new ConcurrentHashMap<>();
      // A parallel stream that throws would return while native calls still use the dataset.
      deleted.keySet().parallelStream()
          .map(
              id ->
                  CompletableFuture.runAsync(
                      () ->
                          delete(latest, requireNonNull(now.get(id)))
                              .ifPresent(rest -> updated.put(id, rest)),
                      Runnable::run))
          .toList()
          .forEach(RowCommit::rethrow);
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
          Change.of(
              latest.version(),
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
                      .build()));
    }

    @Override
    public boolean isIn(Dataset version) {
      if (written.rows() > 0) {
        return written.isIn(version);
      }
      Map<Integer, FragmentMetadata> found = Fragments.of(table, version);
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

    private void requireNoConflict(Map<Integer, FragmentMetadata> now) {
      for (int id : deleted.keySet()) {
        FragmentMetadata read = requireNonNull(before.get(id));
        if (!Fragments.sameRows(read, now.get(id))) {
          throw LanceException.conflict(
              scanned, "deleted, moved or replaced rows that this one changes");
        } else if (written.rows() > 0 && !Fragments.sameFiles(read, now.get(id))) {
          throw LanceException.conflict(
              scanned, "changed the columns of rows that this one changes");
        }
      }
      if (exclusive && Fragments.anyAdded(before, now)) {
        throw LanceException.conflict(
            scanned, "added or moved rows, which this one might have matched");
      }
    }

    /** Writes a deletion file. Empty if no row is left. */
    private Optional<FragmentMetadata> delete(Dataset latest, FragmentMetadata fragment) {
      RoaringBitmap offsets = requireNonNull(deleted.get(fragment.getId()));
      if (Integer.toUnsignedLong(offsets.last()) >= fragment.getPhysicalRows()) {
        throw new IllegalStateException("Lance would commit an offset beyond the fragment's end");
      }
      Optional<FragmentMetadata> rest;
      try {
        rest =
            Optional.ofNullable(
                new Fragment(latest, fragment)
                    .deleteRows(IntStream.of(offsets.toArray()).boxed().toList()));
      } catch (Exception e) {
        throw LanceException.of("delete rows of", table, e);
      }
      if (fragment.getNumRows() - rest.map(FragmentMetadata::getNumRows).orElse(0L)
          != offsets.getLongCardinality()) {
        throw LanceException.conflict(scanned, "deleted or updated rows that this one changes");
      }
      return rest;
    }
  }
}
