package io.tensorlane.lance.scan;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.jni.ArrowMemory;
import io.tensorlane.lance.jni.NativeHeap;
import io.tensorlane.lance.jni.Resources;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;

/** The record batches of one scan, in Lance's own memory. One thread at a time may use it. */
public final class BatchStream implements AutoCloseable {
  /** The rows that tell how large the others are. */
  public static final int SAMPLE_ROWS = 16;

  private final SdkScan scan;
  private final WindowSizes sizes;
  private final Window.Source windows;
  private final BufferAllocator allocator = ArrowMemory.child("scan");

  /** The first is being read. */
  private final Deque<BatchFetcher> open = new ArrayDeque<>();

  private long batches;
  private long rows;

  /** The last batch's rows, among those of its window. */
  private long batchStart;

  private long batchEnd;

  BatchStream(SdkScan scan, WindowSizes sizes, Window.Source windows) {
    this.scan = scan;
    this.sizes = sizes;
    this.windows = windows;
  }

  /** Frees the last batch, and gives the address of the next one's {@code struct ArrowArray}. */
  public OptionalLong next() {
    NativeHeap.keepTrim();
    while (!open.isEmpty() || (rows < scan.spec.limit() && addWindow())) {
      ArrowArray batch = open.element().next();
      if (batch != null) {
        long length = batch.snapshot().length;
        batchStart = batchEnd;
        batchEnd += length;
        rows += length;
        if (batchEnd == window().rows() && scan.spec.isSequential()) {
          open.element().finish();
        }
        // Many readers want only the first batch. Under a filter the next may be far off.
        if (++batches > 1 && scan.spec.isSequential()) {
          readAhead();
        }
        return OptionalLong.of(batch.memoryAddress());
      }
      batchEnd = 0;
      open.remove().close();
    }
    return OptionalLong.empty();
  }

  /** The rows of the last batch that were asked for. Empty for all. */
  public Optional<int[]> wantedRows() {
    if (!(window().pick() instanceof Window.Marked marked)) {
      return Optional.empty();
    }
    BitSet wanted = marked.positions().get((int) batchStart, (int) batchEnd);
    return wanted.cardinality() == batchEnd - batchStart
        ? Optional.empty()
        : Optional.of(wanted.stream().toArray());
  }

  /** The columns of the last batch. A struct may have more fields than were asked for. */
  public List<Field> fields() {
    return open.element().scan.fields();
  }

  /** For each column's name, its place among {@link #fields}. */
  public Map<String, Integer> positions() {
    return scan.positionsIn(fields());
  }

  /** Until it is, a scan without a filter goes on by {@link #SAMPLE_ROWS} at a time. */
  public boolean isMeasured() {
    return sizes.isMeasured();
  }

  /** Takes what some rows came to in memory, by which it sizes the later batches. */
  public void measure(double averageRowBytes) {
    sizes.measure(averageRowBytes);
  }

  public OpenVersion version() {
    return scan.task.version();
  }

  /** Adds to the task's count what was read beside the scan. */
  public void countBytes(long bytes) {
    scan.task.countBytes(bytes);
  }

  /** How messages name the rows of the last batch. */
  public String place() {
    return scan.task.files().place(window().fragments()) + " of " + scan.spec.version();
  }

  @Override
  public void close() {
    try (allocator;
        scan) {
      Resources.closeAll(open, BatchFetcher::close);
    }
  }

  private Window window() {
    return open.element().scan.window;
  }

  private void readAhead() {
    if (sizes.hasManyColumns()) {
      open.element().readAhead();
    }
    while (scan.spec.limit() == ScanSpec.NO_LIMIT
        && open.size() <= sizes.windowsAhead()
        && addWindow()) {
      open.getLast().readAhead();
    }
  }

  private boolean addWindow() {
    long left =
        scan.spec.limit() == ScanSpec.NO_LIMIT ? ScanSpec.NO_LIMIT : scan.spec.limit() - rows;
    Optional<Window> next = windows.next().map(window -> window.limitedTo(left));
    // On the task's thread, which has its Hadoop user.
    next.ifPresent(scan::checkFiles);
    next.ifPresent(
        window -> open.add(new BatchFetcher(new WindowScan(scan, window, allocator), allocator)));
    return next.isPresent();
  }
}
