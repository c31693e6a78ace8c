package io.tensorlane.deserializer.arrow;

import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.Platform;

/**
 * One Arrow field, batch after batch. Spark reads it as a vector, or it writes its values into
 * rows, byte for byte as Spark's own writer would, because Spark compares nested values by their
 * bytes.
 *
 * <p>The methods that write take {@code free}, the offset at which the next value of variable
 * length goes, and give it back advanced.
 */
public abstract class ArrowColumn extends TypedVector {
  private long validity;
  private long offset;
  private int length;

  ArrowColumn(DataType type) {
    super(type);
  }

  final void load(ArrowData data) {
    validity = data.validity();
    offset = data.offset();
    length = data.length();
    loadValues(data);
  }

  /** Takes the next batch's buffers, and checks every offset that will be followed. */
  abstract void loadValues(ArrowData data);

  /** The bytes that a value takes beyond its cell, padding included. It is not null. */
  abstract long valueBytes(int index);

  /** Writes a value that is not null. */
  abstract int put(int index, byte[] out, int container, int cell, int free);

  /** The room that a struct keeps for this field even if it is null, so that it can be updated. */
  int reservedBytes() {
    return 0;
  }

  /** The width of a cell in an array. */
  int elementBytes() {
    return Long.BYTES;
  }

  final long fieldBytes(int index) {
    return reservedBytes() > 0 || isNullAt(index) ? reservedBytes() : valueBytes(index);
  }

  final int putField(int index, byte[] out, int struct, int field, int cell, int free) {
    if (!isNullAt(index)) {
      return Math.max(put(index, out, struct, cell, free), free + reservedBytes());
    }
    UnsafeLayout.setNull(out, struct, field);
    if (reservedBytes() > 0) {
      UnsafeLayout.point(out, struct, cell, free, 0);
    }
    return free + reservedBytes();
  }

  /** Adds this column's share to the size of each row of the batch. */
  void addFieldBytes(long[] rowBytes, int rows) {
    for (int row = 0; row < rows; row++) {
      rowBytes[row] += fieldBytes(row);
    }
  }

  /** Fills one field of each row of a chunk. */
  void putFields(RowChunk chunk, int field, int cell) {
    for (int row = 0; row < chunk.rows; row++) {
      int start = chunk.starts[row];
      chunk.free[row] =
          putField(chunk.positions[row], chunk.bytes, start, field, start + cell, chunk.free[row]);
    }
  }

  /** The size of an array of these values. */
  long arrayBytes(int from, int count) {
    long bytes = fixedArrayBytes(count);
    for (int index = from; index < from + count; index++) {
      bytes += isNullAt(index) ? 0 : valueBytes(index);
    }
    return bytes;
  }

  /** Writes an array of these values at {@code array}, and gives its end. */
  int putArray(int from, int count, byte[] out, int array) {
    UnsafeLayout.putLong(out, array, count);
    int cell = array + UnsafeLayout.firstElementCell(count);
    int free = array + (int) fixedArrayBytes(count);
    for (int element = 0; element < count; element++, cell += elementBytes()) {
      if (isNullAt(from + element)) {
        UnsafeLayout.setNull(out, array + Long.BYTES, element);
      } else {
        free = put(from + element, out, array, cell, free);
      }
    }
    return free;
  }

  final long fixedArrayBytes(int count) {
    return UnsafeLayout.firstElementCell(count)
        + UnsafeLayout.padded((long) count * elementBytes());
  }

  /** The validity bit of a value: 0 if it is null, or else 1. */
  final int presence(int index) {
    long bit = offset + index;
    return validity == 0 ? 1 : (Platform.getByte(null, validity + (bit >>> 3)) >>> (bit & 7)) & 1;
  }

  @Override
  public boolean isNullAt(int index) {
    return presence(index) == 0;
  }

  @Override
  public boolean hasNull() {
    return validity != 0;
  }

  @Override
  public final int numNulls() {
    return hasNull() ? (int) IntStream.range(0, length).filter(this::isNullAt).count() : 0;
  }
}
