package io.tensorlane.deserializer.arrow;

import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.LittleEndian;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * Values that fit in a cell. Those that Arrow lays out as Spark does are read in place, and the
 * others are converted once for each batch.
 */
final class NumberColumn extends ArrowColumn {
  private final int width;
  private final @Nullable NumberSource conversion;
  private long[] converted = new long[0];
  private @Nullable Object base;
  private long values;

  NumberColumn(DataType type, @Nullable NumberSource conversion) {
    super(type);
    this.width = type.defaultSize();
    this.conversion = conversion;
  }

  @Override
  void loadValues(ArrowData data) {
    if (conversion == null) {
      values = data.buffer(1) + data.offset() * width;
      return;
    }
    int words = (int) (UnsafeLayout.padded((long) data.length() * width) / Long.BYTES);
    if (converted.length < words) {
      converted = new long[words];
    }
    base = converted;
    values = Platform.LONG_ARRAY_OFFSET;
    long stored = data.buffer(1);
    try {
      for (int index = 0; index < data.length(); index++) {
        store(
            converted,
            address(index),
            isNullAt(index) ? 0 : conversion.read(stored, data.offset() + index));
      }
    } catch (ArithmeticException e) {
      throw new UnfitDataException(
          "a value is beyond the range of Spark's " + dataType().simpleString());
    }
  }

  @Override
  int elementBytes() {
    return width;
  }

  @Override
  long valueBytes(int index) {
    return 0;
  }

  @Override
  int put(int index, byte[] out, int container, int cell, int free) {
    store(out, LittleEndian.address(out, cell, width), bits(index));
    return free;
  }

  @Override
  void addFieldBytes(long[] rowBytes, int rows) {}

  @Override
  void putFields(RowChunk chunk, int field, int cell) {
    byte[] out = chunk.bytes;
    for (int row = 0; row < chunk.rows; row++) {
      // No branch on nullness, which sparse data would mispredict.
      int start = chunk.starts[row];
      int present = presence(chunk.positions[row]);
      UnsafeLayout.putLong(out, start + cell, bits(chunk.positions[row]) & -present);
      out[start + (field >>> 3)] |= (byte) ((present ^ 1) << (field & 7));
    }
  }

  @Override
  long arrayBytes(int from, int count) {
    return fixedArrayBytes(count);
  }

  @Override
  int putArray(int from, int count, byte[] out, int array) {
    if (hasNull()) {
      return super.putArray(from, count, out, array);
    }
    UnsafeLayout.putLong(out, array, count);
    int cells = array + UnsafeLayout.firstElementCell(count);
    Platform.copyMemory(
        base,
        address(from),
        out,
        LittleEndian.address(out, cells, count * width),
        (long) count * width);
    return array + (int) fixedArrayBytes(count);
  }

  @Override
  public boolean getBoolean(int index) {
    return getByte(index) != 0;
  }

  @Override
  public byte getByte(int index) {
    return Platform.getByte(base, values + index);
  }

  @Override
  public short getShort(int index) {
    return Platform.getShort(base, values + index * 2L);
  }

  @Override
  public int getInt(int index) {
    return Platform.getInt(base, values + index * 4L);
  }

  @Override
  public long getLong(int index) {
    return Platform.getLong(base, values + index * 8L);
  }

  @Override
  public float getFloat(int index) {
    return Float.intBitsToFloat(getInt(index));
  }

  @Override
  public double getDouble(int index) {
    return Double.longBitsToDouble(getLong(index));
  }

  @Override
  public @Nullable Decimal getDecimal(int index, int precision, int scale) {
    return isNullAt(index) ? null : Decimal.createUnsafe(getLong(index), precision, scale);
  }

  private long address(int index) {
    return values + (long) index * width;
  }

  private long bits(int index) {
    return switch (width) {
      case 8 -> getLong(index);
      case 4 -> Integer.toUnsignedLong(getInt(index));
      case 2 -> Short.toUnsignedLong(getShort(index));
      default -> Byte.toUnsignedLong(getByte(index));
    };
  }

  private void store(Object target, long address, long bits) {
    switch (width) {
      case 8 -> Platform.putLong(target, address, bits);
      case 4 -> Platform.putInt(target, address, (int) bits);
      case 2 -> Platform.putShort(target, address, (short) bits);
      default -> Platform.putByte(target, address, (byte) bits);
    }
  }
}
