package io.tensorlane.lance.scan;

import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.datafile.ColumnSize;
import io.tensorlane.lance.jni.MemoryBudget;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.storage.LocalLocation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.arrow.vector.types.pojo.Field;

/** Tells how many rows go into a batch and into a window, since Lance counts no bytes. */
final class WindowSizes {
  /** From this many columns on, making rows of a batch takes about as long as decoding it. */
  private static final int MANY_COLUMNS = 8;

  /** More would leave the processor's cache, and make malloc map each buffer anew. */
  private static final int BATCH_BYTES = 2 << 20;

  private static final int MAX_BATCH_ROWS = 8192;

  /** Starting a scan takes time for each column, so wide tables need larger windows. */
  private static final long WINDOW_BYTES_A_COLUMN = 512 << 10;

  private static final long LEAST_WINDOW_BYTES = 4 << 20;

  /** With less, hundreds of columns would take quadratic time. So these may exceed the budget. */
  private static final long LEAST_BYTES_A_COLUMN = 96 << 10;

  private static final long MAX_WIDE_WINDOW_BYTES = 4 * MemoryBudget.READ_BYTES;
  private static final int WIDE_WINDOW_BATCHES = 6;

  private final TaskScan task;
  private final IntFunction<ColumnSize> stored;
  private final Map<Integer, Double> densest = new HashMap<>();
  private final int columns;
  private final int givenBatchRows;
  private final boolean local;
  private double rowBytes;
  private boolean measured;

  WindowSizes(TaskScan task, ScanSpec spec, int givenBatchRows) {
    this.task = task;
    this.givenBatchRows = givenBatchRows;
    List<Field> wanted = FieldPath.select(task.columns(), spec.decodedFields());
    RowWidth width = new RowWidth(task.columns(), wanted);
    boolean byFragment = !task.fragmentIds().isEmpty();
    stored = byFragment ? task.sizesOf(spec.decodedFields()) : id -> ColumnSize.NONE;
    columns = wanted.size();
    local = task.version().table().location() instanceof LocalLocation;
    rowBytes =
        Math.max(
            Long.BYTES,
            byFragment
                ? width.fixedBytes()
                : width.guess(FragmentSize.ofAll(task.version())).densestRowBytes());
    measured = !width.varies();
  }

  /** Until then, only some decoded rows can tell their size, and windows hold just a sample. */
  boolean isMeasured() {
    return measured;
  }

  void measure(double averageRowBytes) {
    rowBytes = Math.max(rowBytes, averageRowBytes);
    measured = true;
  }

  /** The pages bound each column wherever its large values lie. */
  double rowBytes(int fragment) {
    return Math.max(rowBytes, densest.computeIfAbsent(fragment, this::fromMetadata));
  }

  private double fromMetadata(int fragment) {
    ColumnSize size = stored.apply(fragment);
    double rows = (double) Math.max(1, task.fragment(fragment).getPhysicalRows());
    return Math.max(size.densestRowBytes(), (double) size.storedBytes() / rows);
  }

  int batchRows(List<Integer> fragments) {
    if (givenBatchRows > 0) {
      return givenBatchRows;
    }
    double bytes = fragments.stream().mapToDouble(this::rowBytes).max().orElse(rowBytes);
    long batchBytes = Math.max(BATCH_BYTES, leastForColumns() / WIDE_WINDOW_BATCHES);
    return (int) Math.max(1, Math.min(MAX_BATCH_ROWS, (double) batchBytes / bytes));
  }

  /** Whole batches. */
  long windowRows(int fragment) {
    if (!measured && givenBatchRows == 0) {
      return BatchStream.SAMPLE_ROWS;
    }
    int batchRows = batchRows(List.of(fragment));
    return Math.max(1, (long) ((double) windowBytes() / rowBytes(fragment)) / batchRows)
        * batchRows;
  }

  long windowBytes() {
    long wanted = Math.max(LEAST_WINDOW_BYTES, columns * WINDOW_BYTES_A_COLUMN);
    return Math.max(Math.min(MemoryBudget.READ_BYTES, wanted), leastForColumns());
  }

  private long leastForColumns() {
    return Math.min(MAX_WIDE_WINDOW_BYTES, columns * LEAST_BYTES_A_COLUMN);
  }

  /** The windows to start early. A remote store is fast only with many requests under way. */
  int windowsAhead() {
    int fitting = (int) Math.max(0, MemoryBudget.READ_BYTES / windowBytes() - 1);
    return local ? Math.min(1, fitting) : fitting;
  }

  int columns() {
    return columns;
  }

  boolean hasManyColumns() {
    return columns >= MANY_COLUMNS;
  }
}
