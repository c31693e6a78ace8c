package io.tensorlane.deserializer.arrow;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** Decimals of more than 18 digits, which include unsigned 64-bit integers. */
final class WideDecimalColumn extends ArrowColumn {
  private static final int MAX_BYTES = 16;

  private final int width;
  private long values;

  /** A stored width of eight bytes means an unsigned integer. */
  WideDecimalColumn(DataType type, int width) {
    super(type);
    this.width = width;
  }

  @Override
  void loadValues(ArrowData data) {
    values = data.buffer(1) + data.offset() * width;
  }

  @Override
  int reservedBytes() {
    return MAX_BYTES;
  }

  @Override
  long valueBytes(int index) {
    return UnsafeLayout.padded(unscaled(index).bitLength() / Byte.SIZE + 1);
  }

  @Override
  int put(int index, byte[] out, int container, int cell, int free) {
    byte[] bytes = unscaled(index).toByteArray();
    System.arraycopy(bytes, 0, out, free, bytes.length);
    UnsafeLayout.point(out, container, cell, free, bytes.length);
    return free + (int) UnsafeLayout.padded(bytes.length);
  }

  @Override
  public @Nullable Decimal getDecimal(int index, int precision, int scale) {
    return isNullAt(index)
        ? null
        : Decimal.apply(new BigDecimal(unscaled(index), scale), precision, scale);
  }

  private BigInteger unscaled(int index) {
    long value = values + (long) index * width;
    long high = width == Long.BYTES ? 0 : Platform.getLong(null, value + Long.BYTES);
    return new BigInteger(
        ByteBuffer.allocate(MAX_BYTES)
            .putLong(high)
            .putLong(Platform.getLong(null, value))
            .array());
  }
}
