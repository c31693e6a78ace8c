package io.tensorlane.deserializer.arrow;

import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.arrow.ValueBounds;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.unsafe.Platform;

/** Where each string or list starts: stored in 32 or 64 bits, or implied by a fixed size. */
final class Offsets {
  private final int width;
  private final int fixedSize;

  /** The address of the first offset, or else the first implied offset itself. */
  private long first;

  Offsets(ArrowType type) {
    ValueBounds bounds = ValueBounds.of(type);
    width = bounds.offsetBytes();
    fixedSize = bounds.fixedSize();
  }

  boolean areStored() {
    return width > 0;
  }

  /** Gives the end of the last value, which is at most {@code limit}. */
  long load(ArrowData data, long limit) {
    first = areStored() ? data.buffer(1) + data.offset() * width : data.offset() * fixedSize;
    if (data.length() == 0) {
      return 0;
    }
    long lengths = 0;
    for (int index = 0; index < data.length(); index++) {
      lengths |= start(index + 1) - start(index);
    }
    long end = start(data.length());
    if (start(0) < 0 || lengths < 0 || end > limit) {
      throw ArrowData.damaged("the bounds of its values are out of order");
    } else if (lengths > Integer.MAX_VALUE) {
      throw new UnfitDataException("a value is larger than Spark's limit of 2 GiB");
    }
    return end;
  }

  long start(int index) {
    return switch (width) {
      case Integer.BYTES -> Platform.getInt(null, first + (long) index * Integer.BYTES);
      case Long.BYTES -> Platform.getLong(null, first + (long) index * Long.BYTES);
      default -> first + (long) index * fixedSize;
    };
  }

  int length(int index) {
    return (int) (start(index + 1) - start(index));
  }
}
