package io.tensorlane.lance.scan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;

/**
 * The rows that an earlier pass has found. Scattered ones are listed to Lance, which reads nothing
 * else. Where they lie close together, it is faster to read the range and skip the others.
 */
final class FetchWindows implements Window.Source {
  /** One more read takes as long as this many more bytes. */
  private static final double READ_COST_BYTES = 32 << 10;

  /** Lance reads a block of about this size for a narrow value. */
  private static final double BLOCK_BYTES = 4 << 10;

  /** Narrow rows share their reads, and up to this share a list spares decoding the others. */
  private static final double LEAST_RANGE_SHARE = 0.03;

  /** Listing this many rows takes as long as starting a scan. */
  private static final int LEAST_RANGE_ROWS = 1024;

  private static final int MAX_LISTED_ROWS = 16 << 10;
  private static final int MAX_RANGE_ROWS = 256 << 10;

  private final FoundRows found;
  private final WindowSizes sizes;
  private final IntPredicate hasRanges;
  private long[] addresses = new long[LEAST_RANGE_ROWS];
  private long[] keys = new long[LEAST_RANGE_ROWS];
  private int count;
  private boolean ended;

  /** The test tells the fragments in which an offset counts deleted rows too. */
  FetchWindows(FoundRows found, WindowSizes sizes, IntPredicate hasRanges) {
    this.found = found;
    this.sizes = sizes;
    this.hasRanges = hasRanges;
  }

  @Override
  public Optional<Window> next() {
    if (!has(0)) {
      return Optional.empty();
    }
    int fragment = fragmentOf(0);
    long most = Math.min(MAX_RANGE_ROWS, sizes.windowRows(fragment));
    int near = 1;
    while (has(near)
        && addresses[near] > addresses[near - 1]
        && addresses[near] < addresses[0] + most) {
      near++;
    }
    int span = (int) (addresses[near - 1] - addresses[0]) + 1;
    double rowBytes = sizes.rowBytes(fragment);
    double leastShare = Math.max(LEAST_RANGE_SHARE, rowBytes / (rowBytes + READ_COST_BYTES));
    return Optional.of(
        near >= LEAST_RANGE_ROWS && near >= leastShare * span && hasRanges.test(fragment)
            ? range(near, span)
            : list());
  }

  private Window range(int rows, int span) {
    BitSet wanted = new BitSet(span);
    for (int i = 0; i < rows; i++) {
      wanted.set((int) (addresses[i] - addresses[0]));
    }
    List<Integer> fragment = List.of(fragmentOf(0));
    long offset = Integer.toUnsignedLong((int) addresses[0]);
    drop(rows);
    return new Window(fragment, offset, span, sizes.batchRows(fragment), new Window.Marked(wanted));
  }

  private Window list() {
    List<Integer> fragments = new ArrayList<>();
    int most = sizes.isMeasured() ? MAX_LISTED_ROWS : BatchStream.SAMPLE_ROWS;
    int rows = 0;
    double rowBytes = 0;
    for (double bytes = 0;
        bytes < (double) sizes.windowBytes() && rows < most && has(rows);
        rows++) {
      boolean first = rows == 0 || fragmentOf(rows) != fragmentOf(rows - 1);
      if (first) {
        fragments.add(fragmentOf(rows));
        rowBytes = sizes.rowBytes(fragmentOf(rows));
      }
      double alone = rowBytes + sizes.columns() * BLOCK_BYTES;
      bytes +=
          first
              ? alone
              : Math.min(alone, (double) (addresses[rows] - addresses[rows - 1]) * rowBytes);
    }
    Window.Listed ids = new Window.Listed(Arrays.stream(keys, 0, rows).boxed().toList());
    drop(rows);
    return new Window(fragments, 0, rows, rows, ids);
  }

  /** Looks for one more row if need be. */
  private boolean has(int index) {
    if (index == count && !ended) {
      ended = !found.next();
      if (!ended) {
        if (count == addresses.length) {
          addresses = Arrays.copyOf(addresses, 2 * count);
          keys = Arrays.copyOf(keys, 2 * count);
        }
        addresses[count] = found.address();
        keys[count++] = found.key();
      }
    }
    return index < count;
  }

  private void drop(int rows) {
    count -= rows;
    System.arraycopy(addresses, rows, addresses, 0, count);
    System.arraycopy(keys, rows, keys, 0, count);
  }

  private int fragmentOf(int index) {
    return (int) (addresses[index] >>> Integer.SIZE);
  }
}
