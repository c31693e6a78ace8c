package io.tensorlane.lance.scan;

import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * The rows of one scan by the SDK. Nothing else limits how far that reads ahead.
 *
 * @param fragments none for the whole table
 * @param offset and rows count what the filter and the pick keep
 */
record Window(List<Integer> fragments, long offset, long rows, int batchRows, Pick pick) {
  /** Divides a task's rows. It gives one window at a time, since earlier ones tell the sizes. */
  interface Source {
    Optional<Window> next();
  }

  /** Which rows of the fragments it is about. */
  sealed interface Pick {}

  record All() implements Pick {}

  /** Those that meet a condition in Lance's SQL. */
  record Where(String sql) implements Pick {}

  /** Those with these ids. Lance gives them in one batch for each fragment. */
  record Listed(List<Long> rowIds) implements Pick {}

  /** All are read, and those at these positions count. */
  record Marked(BitSet positions) implements Pick {}

  static Window of(List<Integer> fragments, long offset, long rows, int batchRows) {
    return new Window(fragments, offset, rows, batchRows, new All());
  }

  Window where(String sql) {
    return new Window(fragments, offset, rows, batchRows, new Where(sql));
  }

  Window limitedTo(long most) {
    return new Window(fragments, offset, Math.min(rows, most), batchRows, pick);
  }

  /** Whether an earlier pass has seen its rows, so that their number is sure. */
  boolean isFetch() {
    return pick instanceof Listed || pick instanceof Marked;
  }
}
