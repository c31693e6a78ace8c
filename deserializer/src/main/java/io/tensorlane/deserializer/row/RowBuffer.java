package io.tensorlane.deserializer.row;

import io.tensorlane.deserializer.memory.LargeArrays;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.LittleEndian;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/**
 * Lays out one {@code UnsafeRow} at a time, byte for byte as Spark's own writer would, because
 * Spark compares and hashes nested values by their bytes.
 *
 * <p>A <em>container</em> is a row, struct or array, known by the offset at which it starts. A
 * <em>cell</em> is the offset of one of its fixed-width fields or elements.
 */
public final class RowBuffer {
  private static final int INITIAL_BYTES = 4096;
  private static final int MAX_COPIED_BYTES = 4 << 20;
  private static final int MAX_BYTES = Integer.MAX_VALUE - 15;

  private byte[] bytes = new byte[INITIAL_BYTES];
  private int size;

  public static int structCell(int struct, int fieldCount, int field) {
    return struct + bitmapBytes(fieldCount) + field * Long.BYTES;
  }

  public static int firstElementCell(int array, int count) {
    return array + Long.BYTES + bitmapBytes(count);
  }

  /** The backing array, until the next call that starts or appends something. */
  public byte[] bytes() {
    return bytes;
  }

  public int size() {
    return size;
  }

  /** Forgets everything from this offset on. */
  public void truncate(int offset) {
    size = offset;
  }

  /** Starts a row or struct whose cells are zero and not null. */
  public int startStruct(int fieldCount) {
    int struct = reserve(structCell(0, fieldCount, fieldCount));
    Arrays.fill(bytes, struct, size, (byte) 0);
    return struct;
  }

  /** Starts an array with no nulls. The caller sets every cell. */
  public int startArray(int count, int elementBytes) {
    int header = firstElementCell(0, count);
    int array = reserve(header + (long) count * elementBytes);
    for (int at = Long.BYTES; at < header; at += Long.BYTES) {
      putLong(array + at, 0);
    }
    putLong(array, count);
    return array;
  }

  /** Appends room for a value, with the padding up to the next word zeroed. */
  public int reserve(long length) {
    int start = size;
    long end = start + ((length + 7) & ~7L);
    if (end > bytes.length) {
      grow(end);
    }
    size = (int) end;
    if (length > 0) {
      putLong(size - Long.BYTES, 0);
    }
    return start;
  }

  /**
   * Appends a value. A short one is read as a word, so {@code source} must extend a word past it.
   */
  public int append(byte[] source, int offset, int length) {
    int start = reserve(length);
    if (length > 0 && length <= Long.BYTES) {
      LittleEndian.putLong(
          bytes,
          start,
          LittleEndian.getLong(source, offset) & (-1L >>> (Long.SIZE - Byte.SIZE * length)));
    } else {
      System.arraycopy(source, offset, bytes, start, length);
    }
    return start;
  }

  /** Points a cell at a value of variable length. */
  public void point(int container, int cell, int valueStart, int valueLength) {
    putLong(cell, (long) (valueStart - container) << 32 | valueLength);
  }

  /** Points a cell at all that was appended since {@code valueStart}. */
  public void pointToRest(int container, int cell, int valueStart) {
    point(container, cell, valueStart, size - valueStart);
  }

  public void setFieldNull(int struct, int field) {
    int word = struct + (field >>> 6) * Long.BYTES;
    putLong(
        word, Platform.getLong(bytes, LittleEndian.address(bytes, word, Long.BYTES)) | 1L << field);
  }

  public void setElementNull(int array, int element, int cell, int elementBytes) {
    setFieldNull(array + Long.BYTES, element);
    Arrays.fill(bytes, cell, cell + elementBytes, (byte) 0);
  }

  public void putByte(int cell, byte value) {
    bytes[cell] = value;
  }

  public void putShort(int cell, short value) {
    Platform.putShort(bytes, LittleEndian.address(bytes, cell, Short.BYTES), value);
  }

  public void putInt(int cell, int value) {
    Platform.putInt(bytes, LittleEndian.address(bytes, cell, Integer.BYTES), value);
  }

  public void putLong(int cell, long value) {
    Platform.putLong(bytes, LittleEndian.address(bytes, cell, Long.BYTES), value);
  }

  /** The row that was started at offset 0, in memory that nothing else refers to. */
  public UnsafeRow finishRow(int fieldCount) {
    UnsafeRow row = new UnsafeRow(fieldCount);
    if (size > MAX_COPIED_BYTES) {
      // A huge row takes the buffer with it, rather than being in memory twice.
      row.pointTo(bytes, size);
      bytes = new byte[INITIAL_BYTES];
    } else {
      row.pointTo(Arrays.copyOf(bytes, size), size);
    }
    return row;
  }

  private void grow(long needed) {
    if (needed > MAX_BYTES) {
      throw new UnfitDataException(
          "the row would take more than Spark's limit of 2 GiB. Select fewer columns, or declare"
              + " narrower types.");
    }
    long roomy = Math.max(needed + INITIAL_BYTES, bytes.length * 3L / 2);
    bytes = LargeArrays.copy(bytes, 0, size, (int) Math.min(roomy, MAX_BYTES));
  }

  private static int bitmapBytes(int bits) {
    return ((bits + 63) >>> 6) * Long.BYTES;
  }
}
