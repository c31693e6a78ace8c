package io.tensorlane.format.tfrecord;

import java.nio.ByteOrder;
import org.apache.spark.unsafe.Platform;

/**
 * Little-endian access to byte arrays, the byte order of frames and of protobuf.
 *
 * <p>The caller must have checked the range. Checking each access again slows decoding, so only
 * assertions do, which are on in the property and mutation tests.
 */
public final class LittleEndian {
  /** True when wire numbers and Spark's in-memory numbers are the same bytes. */
  public static final boolean IS_NATIVE = ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN);

  private LittleEndian() {}

  public static int getInt(byte[] bytes, int at) {
    int value = Platform.getInt(bytes, address(bytes, at, Integer.BYTES));
    return IS_NATIVE ? value : Integer.reverseBytes(value);
  }

  public static long getLong(byte[] bytes, int at) {
    long value = Platform.getLong(bytes, address(bytes, at, Long.BYTES));
    return IS_NATIVE ? value : Long.reverseBytes(value);
  }

  public static void putInt(byte[] bytes, int at, int value) {
    Platform.putInt(
        bytes, address(bytes, at, Integer.BYTES), IS_NATIVE ? value : Integer.reverseBytes(value));
  }

  public static void putLong(byte[] bytes, int at, long value) {
    Platform.putLong(
        bytes, address(bytes, at, Long.BYTES), IS_NATIVE ? value : Long.reverseBytes(value));
  }

  /** The offset by which {@link Platform} knows a range of the array. */
  public static long address(byte[] bytes, int at, int length) {
    assert at >= 0 && at <= bytes.length - length;
    return (long) Platform.BYTE_ARRAY_OFFSET + at;
  }
}
