package io.tensorlane.lance.scan;

import io.tensorlane.format.DataException;
import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.LanceException;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.datafile.ColumnSize;
import io.tensorlane.lance.jni.MemoryBudget;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.snapshot.SharedVersions;
import io.tensorlane.lance.snapshot.TableLayout;
import io.tensorlane.lance.workaround.StructGuard;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.FragmentMetadata;
import org.roaringbitmap.RoaringBitmap;

/** One task's rows in an open version, which it may read in several passes. */
public final class TaskScan implements AutoCloseable {
  private final SharedVersions.Lease lease;
  private final RowSelection rows;
  private final CheckedFiles files;
  private final AtomicLong bytesRead = new AtomicLong();

  public TaskScan(TableVersion version, RowSelection rows) {
    this.rows = rows;
    lease = SharedVersions.lease(version);
    files = CheckedFiles.of(lease.version);
  }

  public List<Field> columns() {
    return version().schema().getFields();
  }

  /** What a row of these fields takes in storage, going by the task's first fragment. */
  public double storedRowBytes(Collection<FieldPath> fields) {
    if (fragmentIds().isEmpty()) {
      return 0;
    }
    int first = fragmentIds().get(0);
    return (double) sizesOf(fields).apply(first).storedBytes()
        / (double) Math.max(1, fragment(first).getPhysicalRows());
  }

  /** Whether rows can be read by their position, which the first file format does not allow. */
  public boolean canFetch() {
    return !fragmentIds().isEmpty() && TableLayout.formatOf(version()).isPresent();
  }

  /**
   * Whether the spec's filter had better be Lance's job. Without an index, Lance filters only whole
   * fragments, and reads ahead in them without a bound.
   */
  public boolean suitsFilter(ScanSpec spec) {
    boolean sliced = rows instanceof RowSelection.Slice;
    if (StructGuard.threatens(spec, columns())) {
      return false;
    } else if (!canFetch()) {
      return !sliced;
    } else if (spec.filter().usesIndexes()) {
      return true;
    }
    long mostRows =
        fragmentIds().stream().mapToLong(id -> fragment(id).getPhysicalRows()).max().orElse(0);
    return !sliced
        && storedRowBytes(spec.decodedFields()) * (double) mostRows <= MemoryBudget.READ_BYTES;
  }

  /**
   * The caller closes it. The spec has no search. With a batch size of 0, batches are sized by
   * bytes.
   */
  public BatchStream read(ScanSpec spec, int batchRows) {
    WindowSizes sizes = new WindowSizes(this, spec, batchRows);
    return new BatchStream(
        new SdkScan(this, spec, /* fetches= */ false),
        sizes,
        spec.isSequential() && canFetch()
            ? new RangeWindows(this, sizes)
            : new FragmentWindows(this, spec, sizes));
  }

  /** What {@link #fetch} knows the rows of this spec by, besides their addresses. */
  public FieldPath keyFor(ScanSpec spec) {
    return version().dataset().hasStableRowIds() && viewsFor(spec).isEmpty()
        ? FieldPath.ROW_ID
        : FieldPath.ROW_ADDRESS;
  }

  /** Like {@link #read}, for the given rows alone. The spec has no filter. */
  public BatchStream fetch(ScanSpec spec, FoundRows found, int batchRows) {
    WindowSizes sizes = new WindowSizes(this, spec, batchRows);
    return new BatchStream(
        new SdkScan(this, spec, /* fetches= */ true),
        sizes,
        new FetchWindows(
            found,
            sizes,
            id -> viewsFor(spec).isPresent() || fragment(id).getDeletionFile() == null));
  }

  /** The same for live rows with these addresses, which ascend. */
  public BatchStream fetch(ScanSpec spec, long[] addresses, int batchRows) {
    long[] keys =
        keyFor(spec).equals(FieldPath.ROW_ID) ? RowIds.at(version(), addresses) : addresses;
    return fetch(spec, FoundRows.of(addresses, keys), batchRows);
  }

  /** Works on its rows in these fragments, and then on its others. A part is never empty. */
  public void forEachPart(
      RoaringBitmap ids, Consumer<TaskScan> inside, Consumer<TaskScan> outside) {
    List<Integer> among = fragmentIds().stream().filter(ids::contains).toList();
    if (among.isEmpty() || among.size() == fragmentIds().size()) {
      (among.isEmpty() ? outside : inside).accept(this);
      return;
    }
    forPart(among, inside);
    forPart(fragmentIds().stream().filter(id -> !ids.contains(id)).toList(), outside);
  }

  private void forPart(List<Integer> fragments, Consumer<TaskScan> work) {
    try (TaskScan part = new TaskScan(version().version(), new RowSelection.Fragments(fragments))) {
      work.accept(part);
      countBytes(part.bytesRead());
    }
  }

  public RoaringBitmap fragmentSet() {
    return RoaringBitmap.bitmapOf(fragmentIds().stream().mapToInt(Integer::intValue).toArray());
  }

  /** Before the SDK reads these columns in another call than a scan of ours. */
  public void checkFiles(Set<String> columns) {
    call(
        fragmentIds(),
        () -> {
          files.check(fragmentIds(), columns, /* filtered= */ false);
          return true;
        });
  }

  /** By the scans that have ended. */
  public long bytesRead() {
    return bytesRead.get();
  }

  /** Whether the table was not yet open in this JVM. */
  public boolean openedTable() {
    return lease.opened;
  }

  @Override
  public void close() {
    lease.close();
  }

  public OpenVersion version() {
    return lease.version;
  }

  CheckedFiles files() {
    return files;
  }

  RowSelection rows() {
    return rows;
  }

  /** Empty for the whole table. */
  public List<Integer> fragmentIds() {
    return rows().fragmentIds();
  }

  FragmentMetadata fragment(int id) {
    return call(List.of(id), () -> files.fragment(id).orElseThrow());
  }

  void countBytes(long bytes) {
    bytesRead.addAndGet(bytes);
  }

  /** Whether its fragments' metadata needs the views' cache, which is sized for them. */
  boolean outgrowsCache() {
    return canFetch() && version().viewCacheBytes() > MemoryBudget.metadataCacheBytes();
  }

  /** Empty if the spec needs what a view lacks. */
  Optional<Views> viewsFor(ScanSpec spec) {
    return canFetch()
            && !spec.filter().usesIndexes()
            && !(spec.fields().contains(FieldPath.ROW_ID) && version().dataset().hasStableRowIds())
        ? Views.of(version())
        : Optional.empty();
  }

  /** For each fragment's id: from its files' metadata, or else guessed from the fields' types. */
  IntFunction<ColumnSize> sizesOf(Collection<FieldPath> fields) {
    List<Field> wanted = FieldPath.select(columns(), fields);
    if (wanted.isEmpty()) {
      return id -> ColumnSize.NONE;
    }
    Optional<IntPredicate> leaves =
        wanted.equals(columns())
            ? Optional.of(id -> true)
            : Views.of(version()).map(views -> views.leaves(wanted)::contains);
    RowWidth width = new RowWidth(columns(), wanted);
    return id ->
        leaves
            .flatMap(ids -> call(List.of(id), () -> files.sizeOf(id, ids)))
            .orElseGet(() -> width.guess(FragmentSize.of(fragment(id))));
  }

  /** A failure names the fragments. */
  <T> T call(List<Integer> fragments, Callable<T> work) {
    try {
      return work.call();
    } catch (DataException e) {
      throw e.within(version().version().toString());
    } catch (Exception e) {
      throw LanceException.of("read " + files.place(fragments) + " of", version().table(), e);
    }
  }
}
