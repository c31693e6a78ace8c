package io.tensorlane.deserializer.arrow;

import io.tensorlane.format.tfrecord.LittleEndian;
import org.apache.spark.unsafe.Platform;

/**
 * The layout of Spark's {@code UnsafeRow} and {@code UnsafeArrayData}. A <em>container</em> is a
 * row, struct or array, known by the offset at which it starts in a zeroed byte array. A
 * <em>cell</em> is the offset of one of its fixed-width fields or elements.
 */
final class UnsafeLayout {
  static final long BASE = Platform.BYTE_ARRAY_OFFSET;

  private UnsafeLayout() {}

  static long padded(long bytes) {
    return (bytes + 7) & ~7L;
  }

  static int structCell(int fieldCount, int field) {
    return bitmapBytes(fieldCount) + field * Long.BYTES;
  }

  static int firstElementCell(int count) {
    return Long.BYTES + bitmapBytes(count);
  }

  static void setNull(byte[] out, int bitmap, int index) {
    out[bitmap + (index >>> 3)] |= (byte) (1 << (index & 7));
  }

  static void putLong(byte[] out, int at, long value) {
    Platform.putLong(out, LittleEndian.address(out, at, Long.BYTES), value);
  }

  static void point(byte[] out, int container, int cell, int start, int length) {
    putLong(out, cell, ((long) (start - container) << 32) | length);
  }

  private static int bitmapBytes(int bits) {
    return ((bits + 63) >>> 6) * Long.BYTES;
  }
}
