package io.tensorlane.lance.scan;

import java.util.List;
import java.util.Optional;

/** All of a task's rows: parts of a large fragment, or several small ones at a time. */
final class RangeWindows implements Window.Source {
  private final TaskScan task;
  private final WindowSizes sizes;
  private final List<Integer> fragments;
  private final long end;
  private int position;
  private long offset;

  RangeWindows(TaskScan task, WindowSizes sizes) {
    this.task = task;
    this.sizes = sizes;
    fragments = task.fragmentIds();
    RowSelection.Slice slice = task.rows() instanceof RowSelection.Slice part ? part : null;
    offset = slice == null ? 0 : slice.start(slice.liveRows());
    end = slice == null || slice.isLast() ? ScanSpec.NO_LIMIT : slice.end(slice.liveRows());
  }

  @Override
  public Optional<Window> next() {
    if (position == fragments.size() || offset >= end) {
      return Optional.empty();
    }
    int first = position;
    long from = offset;
    long most = sizes.windowRows(fragments.get(first));
    long rows = Math.min(most, end - from);
    if (end != ScanSpec.NO_LIMIT || from + most < liveRows(first)) {
      offset += rows;
    } else {
      // No end, so that no row is lost even if a count in the manifest is wrong.
      rows = ScanSpec.NO_LIMIT;
      offset = 0;
      double filled = from > 0 ? 1 : share(position);
      while (++position < fragments.size() && filled < 1 && filled + share(position) <= 1) {
        filled += share(position);
      }
    }
    List<Integer> ids = fragments.subList(first, Math.max(first + 1, position));
    return Optional.of(Window.of(ids, from, rows, sizes.batchRows(ids)));
  }

  /** How much of a window a fragment fills. */
  private double share(int index) {
    return (double) liveRows(index) / (double) sizes.windowRows(fragments.get(index));
  }

  private long liveRows(int index) {
    return task.fragment(fragments.get(index)).getNumRows();
  }
}
