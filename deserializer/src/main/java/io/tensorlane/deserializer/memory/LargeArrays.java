package io.tensorlane.deserializer.memory;

import io.tensorlane.format.UnfitDataException;

/** Allocates arrays that a large record can make too big for the heap. */
public final class LargeArrays {
  private LargeArrays() {}

  /** An array of this length that begins with {@code count} bytes of the source. */
  public static byte[] copy(byte[] source, int from, int count, int length) {
    try {
      byte[] copy = new byte[length];
      System.arraycopy(source, from, copy, 0, count);
      return copy;
    } catch (OutOfMemoryError e) {
      // One refused array leaves the JVM sound, whereas Spark would end the executor.
      throw new UnfitDataException(
          "the record does not fit in memory: there is no room for %d bytes. Give the executors more memory, or lower maxRecordBytes to treat such records as malformed."
              .formatted(length));
    }
  }
}
