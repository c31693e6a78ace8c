package io.tensorlane.serializer.arrow;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/**
 * Copies of some {@code UnsafeRow}s, few enough to stay in the processor's cache while they are
 * appended column by column. That is faster for small values than row by row.
 */
final class RowRun {
  private static final int BYTES = 256 << 10;
  private static final int MAX_ROWS = 512;

  /** For larger values, the copy costs more than it saves. */
  private static final int MAX_BYTES_A_FIELD = 128;

  private final int fields;
  private final int firstCell;
  private final int maxRowBytes;
  private final UnsafeRow row;
  private final int[] starts = new int[MAX_ROWS + 1];
  private byte[] bytes = new byte[0];
  private int size;

  RowRun(int fields) {
    this.fields = fields;
    firstCell = UnsafeRow.calculateBitSetWidthInBytes(fields);
    maxRowBytes = (int) Math.min(BYTES / 8, (long) fields * MAX_BYTES_A_FIELD);
    row = new UnsafeRow(fields);
  }

  /** Gives false for a row that is not worth it. The run must not be full. */
  boolean add(InternalRow given) {
    if (!(given instanceof UnsafeRow binary)
        || binary.numFields() != fields
        || binary.getSizeInBytes() > maxRowBytes) {
      return false;
    }
    if (bytes.length == 0) {
      // With a word to spare, since values are read in whole words.
      bytes = new byte[BYTES + Long.BYTES];
    }
    binary.writeToMemory(bytes, address(size));
    starts[size + 1] = starts[size] + binary.getSizeInBytes();
    size++;
    return true;
  }

  boolean isFull() {
    return size == MAX_ROWS || byteCount() + maxRowBytes > BYTES;
  }

  int size() {
    return size;
  }

  int byteCount() {
    return starts[size];
  }

  void clear() {
    size = 0;
  }

  /** Valid until the next call. */
  UnsafeRow row(int index) {
    row.pointTo(bytes, address(index), starts[index + 1] - starts[index]);
    return row;
  }

  /** 1 if the field is null, or else 0. Sparse data would mispredict a branch on it. */
  long absence(int index, int field) {
    return ((long) bytes[starts[index] + (field >>> 3)] >>> (field & 7)) & 1;
  }

  /** A number's bits, or another value's offset and length. It is 0 for a null. */
  long cell(int index, int field) {
    return word(index, firstCell + field * Long.BYTES) & (absence(index, field) - 1);
  }

  long word(int index, int offset) {
    return Platform.getLong(bytes, address(index) + offset);
  }

  private long address(int index) {
    return Platform.BYTE_ARRAY_OFFSET + (long) starts[index];
  }
}
