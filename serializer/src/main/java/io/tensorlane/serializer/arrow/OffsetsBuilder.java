package io.tensorlane.serializer.arrow;

import io.tensorlane.format.arrow.ValueBounds;
import org.apache.spark.unsafe.Platform;

/** Where each string or list ends: stored in 32 or 64 bits, or implied by a fixed size. */
final class OffsetsBuilder {
  private static final int VARIES = -1;

  private final Target target;
  private final GrowingBuffer offsets;
  private final int width;
  private final int fixedSize;
  private long end;

  OffsetsBuilder(Target target) {
    this.target = target;
    this.offsets = target.memory().newBuffer();
    ValueBounds bounds = ValueBounds.of(target.type());
    this.width = bounds.offsetBytes();
    this.fixedSize = bounds.areStored() ? VARIES : bounds.fixedSize();
  }

  /** The length that a blank value must have. */
  int blankLength() {
    return Math.max(fixedSize, 0);
  }

  void append(int length) {
    require(length);
    if (fixedSize == VARIES) {
      start();
      moveEnd(length);
      offsets.appendNumber(end, width);
    }
  }

  void require(int length) {
    if (fixedSize != VARIES && length != fixedSize) {
      throw target.unfit(
          "a value has the length %d, but this column's must all have the length %d"
              .formatted(length, fixedSize));
    }
  }

  boolean areStored() {
    return fixedSize == VARIES;
  }

  /** Appends stored offsets for strings or binary values, and gives the sum of their lengths. */
  long appendFields(RowRun rows, int field) {
    start();
    long address = offsets.append((long) rows.size() * width);
    long total = 0;
    for (int row = 0; row < rows.size(); row++) {
      total += (int) rows.cell(row, field);
      Platform.putLong(null, address + (long) row * width, end + total);
    }
    moveEnd(total);
    return total;
  }

  void finish(BatchParts parts) {
    if (fixedSize == VARIES) {
      start();
      parts.add(offsets);
      end = 0;
    }
  }

  private void moveEnd(long length) {
    end += length;
    if (end > Integer.MAX_VALUE) {
      throw target.unfit(
          "one batch would hold more than 2^31 bytes or elements. Lower the option batch_size.");
    }
  }

  private void start() {
    if (offsets.size() == 0) {
      offsets.appendNumber(0, width);
    }
  }
}
