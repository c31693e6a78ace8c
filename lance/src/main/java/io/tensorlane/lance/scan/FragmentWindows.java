package io.tensorlane.lance.scan;

import io.tensorlane.lance.jni.MemoryBudget;
import java.util.List;
import java.util.Optional;

/**
 * A task's rows in whole fragments, for the scans that cannot skip to a row: with a filter, or of
 * the first file format.
 */
final class FragmentWindows implements Window.Source {
  private final TaskScan task;
  private final ScanSpec spec;
  private final WindowSizes sizes;
  private final List<Integer> fragments;
  private int position;
  private boolean started;

  FragmentWindows(TaskScan task, ScanSpec spec, WindowSizes sizes) {
    this.task = task;
    this.spec = spec;
    this.sizes = sizes;
    fragments = task.fragmentIds();
  }

  @Override
  public Optional<Window> next() {
    if (started && position == fragments.size()) {
      return Optional.empty();
    }
    started = true;
    // An index reads little, and would do its work again for each window.
    boolean together = spec.filter().usesIndexes();
    int first = position;
    for (double bytes = 0; position < fragments.size(); position++) {
      int id = fragments.get(position);
      bytes += together ? 0 : sizes.rowBytes(id) * (double) task.fragment(id).getPhysicalRows();
      if (position > first && bytes > MemoryBudget.READ_BYTES) {
        break;
      }
    }
    List<Integer> ids = fragments.subList(first, position);
    Window window = Window.of(ids, 0, ScanSpec.NO_LIMIT, sizes.batchRows(ids));
    return Optional.of(
        task.rows() instanceof RowSelection.Slice slice ? cut(window, slice) : window);
  }

  private Window cut(Window window, RowSelection.Slice slice) {
    if (!spec.isSequential()) {
      // An offset would count the rows that are left after the filter.
      return window.where(addresses(slice));
    }
    long start = slice.start(slice.liveRows());
    long rows = slice.isLast() ? ScanSpec.NO_LIMIT : slice.end(slice.liveRows()) - start;
    return Window.of(window.fragments(), start, rows, window.batchRows());
  }

  private static String addresses(RowSelection.Slice slice) {
    long base = (long) slice.fragmentId() << Integer.SIZE;
    return "_rowaddr >= "
        + (base + slice.start(slice.physicalRows()))
        + (slice.isLast() ? "" : " AND _rowaddr < " + (base + slice.end(slice.physicalRows())));
  }
}
