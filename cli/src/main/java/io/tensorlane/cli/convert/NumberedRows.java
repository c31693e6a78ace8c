package io.tensorlane.cli.convert;

import io.tensorlane.format.UnfitDataException;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** Numbers the rows of a partition that has been counted. */
final class NumberedRows implements Iterator<Tuple2<Long, byte[]>> {
  private final Iterator<byte[]> rows;
  private final long end;
  private final @Nullable Permutation shuffle;
  private long number;

  NumberedRows(Iterator<byte[]> rows, long first, long end, @Nullable Permutation shuffle) {
    this.rows = rows;
    this.number = first;
    this.end = end;
    this.shuffle = shuffle;
  }

  @Override
  public boolean hasNext() {
    if (rows.hasNext() != (number < end)) {
      throw new UnfitDataException(
          "the source gave other rows when it was read again. Convert it while nothing writes to"
              + " it.");
    }
    return number < end;
  }

  @Override
  public Tuple2<Long, byte[]> next() {
    long own = number++;
    return new Tuple2<>(shuffle == null ? own : shuffle.apply(own), rows.next());
  }
}
