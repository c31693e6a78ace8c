package io.tensorlane.deserializer.wire;

import io.tensorlane.format.MalformedDataException;
import io.tensorlane.format.tfrecord.LittleEndian;

/** The shortcuts that the fast paths share. */
public final class Wire {
  public static final int PADDING = Long.BYTES;

  static final int NO_MATCH = -1;
  static final long HIGH_BITS = 0x8080808080808080L;

  private Wire() {}

  /**
   * Where the content starts if {@code [at, end)} is exactly one length-delimited field with this
   * tag, which is how every common writer nests messages. Otherwise {@link #NO_MATCH}.
   */
  static int soleFieldContent(byte[] bytes, int at, int end, int tag) {
    int word = LittleEndian.getInt(bytes, at);
    int shortLength = end - at - 2;
    if (shortLength < 0x80) {
      // A negative length sets high bits that the masked word lacks.
      return (word & 0xffff) == (tag | shortLength << 8) ? at + 2 : NO_MATCH;
    }
    return (word & 0xff) == tag ? contentAfterLongLength(bytes, at + 1, end) : NO_MATCH;
  }

  private static int contentAfterLongLength(byte[] bytes, int at, int end) {
    long word = LittleEndian.getLong(bytes, at);
    long stops = ~word & HIGH_BITS;
    int content = at + (Long.numberOfTrailingZeros(stops) + 1) / 8;
    return stops != 0 && firstVarint(word, stops) == end - content ? content : NO_MATCH;
  }

  /** The varint at the low end of a word. {@code stops} marks the bytes that end a varint. */
  static long firstVarint(long word, long stops) {
    long halves = joinGroupsInHalves(word & (stops ^ (stops - 1)));
    return (halves & 0x0fffffffL) | (halves >>> 32 << 28);
  }

  /** Drops the continuation bits, leaving a 28-bit number in each half of the word. */
  static long joinGroupsInHalves(long word) {
    long pairs = (word & 0x007f007f007f007fL) | (word & 0x7f007f007f007f00L) >>> 1;
    return (pairs & 0x00003fff00003fffL) | (pairs & 0x3fff00003fff0000L) >>> 2;
  }

  /** A mask of the low {@code count} bytes, or of all eight if there are more. */
  static long lowBytes(int count) {
    // Two shifts, because one shift by 64 would be no shift, and a branch would be mispredicted.
    int halfBits = Math.min(count, Long.BYTES) * 4;
    return ~(-1L << halfBits << halfBits);
  }

  static MalformedDataException malformed(String fault) {
    return new MalformedDataException(
        "the record is not a valid Example or SequenceExample: %s. Read other kinds of record with recordType=ByteArray."
            .formatted(fault));
  }
}
