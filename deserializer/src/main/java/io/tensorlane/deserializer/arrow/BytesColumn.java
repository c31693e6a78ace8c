package io.tensorlane.deserializer.arrow;

import io.tensorlane.format.tfrecord.LittleEndian;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Strings and binary values. */
final class BytesColumn extends ArrowColumn {
  private final Offsets offsets;
  private long bytes;
  private long end;

  BytesColumn(DataType type, ArrowType stored) {
    super(type);
    this.offsets = new Offsets(stored);
  }

  @Override
  void loadValues(ArrowData data) {
    end = offsets.load(data, Long.MAX_VALUE);
    bytes = data.buffer(offsets.areStored() ? 2 : 1);
  }

  @Override
  long valueBytes(int index) {
    return UnsafeLayout.padded(offsets.length(index));
  }

  @Override
  int put(int index, byte[] out, int container, int cell, int free) {
    long start = offsets.start(index);
    int length = offsets.length(index);
    if (length > 0 && length <= Long.BYTES && start + Long.BYTES <= end) {
      // One word, which lies inside the buffer, costs far less than a call to copy.
      UnsafeLayout.putLong(
          out,
          free,
          Platform.getLong(null, bytes + start) & (-1L >>> (Long.SIZE - length * Byte.SIZE)));
    } else {
      Platform.copyMemory(
          null, bytes + start, out, LittleEndian.address(out, free, length), length);
    }
    UnsafeLayout.point(out, container, cell, free, length);
    return free + (int) UnsafeLayout.padded(length);
  }

  // These two loops do what the inherited ones do, but with calls that the JVM can inline.

  @Override
  void addFieldBytes(long[] rowBytes, int rows) {
    for (int row = 0; row < rows; row++) {
      rowBytes[row] += valueBytes(row) & -presence(row);
    }
  }

  @Override
  void putFields(RowChunk chunk, int field, int cell) {
    for (int row = 0; row < chunk.rows; row++) {
      int start = chunk.starts[row];
      if (isNullAt(chunk.positions[row])) {
        UnsafeLayout.setNull(chunk.bytes, start, field);
      } else {
        chunk.free[row] =
            put(chunk.positions[row], chunk.bytes, start, start + cell, chunk.free[row]);
      }
    }
  }

  @Override
  public @Nullable UTF8String getUTF8String(int index) {
    return isNullAt(index)
        ? null
        : UTF8String.fromAddress(null, bytes + offsets.start(index), offsets.length(index));
  }

  @Override
  public byte @Nullable [] getBinary(int index) {
    if (isNullAt(index)) {
      return null;
    }
    byte[] copy = new byte[offsets.length(index)];
    Platform.copyMemory(null, bytes + offsets.start(index), copy, UnsafeLayout.BASE, copy.length);
    return copy;
  }
}
