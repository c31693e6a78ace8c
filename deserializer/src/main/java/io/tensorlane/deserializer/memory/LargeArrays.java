package io.tensorlane.deserializer.memory;

import io.tensorlane.format.UnfitDataException;
import java.util.Arrays;
import java.util.function.Supplier;

/** Allocates arrays that a large record can make too big for the heap. */
public final class LargeArrays {
  /** An array that fits only just would leave the failure to some other thread. */
  private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 4 * 3;

  private LargeArrays() {}

  public static byte[] allocate(int length) {
    return guarded(length, 0, () -> new byte[length]);
  }

  /** An array of this length that begins with {@code count} bytes of the source. */
  public static byte[] copy(byte[] source, int from, int count, int length) {
    byte[] copy = guarded(length, source.length, () -> new byte[length]);
    System.arraycopy(source, from, copy, 0, count);
    return copy;
  }

  public static int[] doubled(int[] source) {
    long bytes = (long) source.length * Integer.BYTES;
    return guarded(
        2 * bytes,
        bytes,
        () -> Arrays.copyOf(source, (int) Math.min(2L * source.length, Integer.MAX_VALUE)));
  }

  private static <T> T guarded(long bytes, long bytesBeside, Supplier<T> array) {
    if (bytes + bytesBeside > MAX_BYTES) {
      throw noRoomFor(bytes);
    }
    try {
      return array.get();
    } catch (OutOfMemoryError e) {
      // One refused array leaves the JVM sound, whereas Spark would end the executor.
      throw noRoomFor(bytes);
    }
  }

  private static UnfitDataException noRoomFor(long bytes) {
    return new UnfitDataException(
        "the record does not fit in memory: there is no room for %d bytes. Give the executors more memory, or lower maxRecordBytes to treat such records as malformed."
            .formatted(bytes));
  }
}
