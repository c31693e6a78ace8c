package io.tensorlane.deserializer.wire;

import io.tensorlane.format.tfrecord.LittleEndian;
import io.tensorlane.format.tfrecord.Tags;

/**
 * Recognises, in one comparison, the entry value that most features have: a list of one short run.
 * Its six header bytes are three tags and three lengths, all known from the entry's size.
 */
public final class ShortScalar {
  public static final int HEADER_BYTES = 6;

  private static final long TAGS_AND_LENGTH_OFFSETS =
      Tags.VALUE + (-2L << 8) + (-4L << 24) + ((long) Tags.RUN << 32) + (-6L << 40);
  private static final long ONE_IN_EACH_LENGTH = 0x010001000100L;
  private static final int MAX_SIZE = 0x7f + 2;

  private ShortScalar() {}

  /** If true, the run is {@code [start + HEADER_BYTES, end)}. */
  public static boolean isRun(byte[] bytes, int start, int end, int kindTag) {
    int size = end - start;
    long expected = TAGS_AND_LENGTH_OFFSETS + (kindTag << 16) + size * ONE_IN_EACH_LENGTH;
    return size >= HEADER_BYTES
        && size <= MAX_SIZE
        && (LittleEndian.getLong(bytes, start) & 0xffffffffffffL) == expected;
  }

  /**
   * Whether the entry is one float, one integer of up to eight bytes, or one short ASCII string.
   */
  public static boolean isOnePlainValue(byte[] bytes, int start, int end, int kindTag) {
    int run = start + HEADER_BYTES;
    return isRun(bytes, start, end, kindTag)
        && switch (kindTag) {
          case Tags.FLOAT_LIST -> end - run == Float.BYTES;
          case Tags.INT64_LIST -> soleVarint(bytes, run, end) >= 0;
          default -> Utf8.asciiWordsEnd(bytes, run, end) >= end;
        };
  }

  /** The value of a run that is exactly one varint of up to eight bytes, and otherwise -1. */
  public static long soleVarint(byte[] bytes, int start, int end) {
    long word = LittleEndian.getLong(bytes, start);
    long stops = ~word & Wire.HIGH_BITS;
    return Long.numberOfTrailingZeros(stops) + 1 == (end - start) * 8
        ? Wire.firstVarint(word, stops)
        : -1;
  }
}
