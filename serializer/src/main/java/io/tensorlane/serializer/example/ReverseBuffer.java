package io.tensorlane.serializer.example;

import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.Frame;
import io.tensorlane.format.tfrecord.LittleEndian;
import org.apache.spark.sql.catalyst.util.ArrayData;

/**
 * A buffer that is filled from its end. Protobuf puts each message's length before it, and going
 * backwards every length is known when its turn comes, with no pass to measure and nothing to move.
 */
final class ReverseBuffer {
  /** Room for the tags and lengths around one run, and for a store of eight bytes before those. */
  private static final int HEADROOM = 64;

  private static final int MAX_VARINT_BYTES = 10;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private byte[] bytes = new byte[4096];
  private int start = bytes.length;

  byte[] bytes() {
    return bytes;
  }

  int start() {
    return start;
  }

  int size() {
    return bytes.length - start;
  }

  void clear() {
    start = bytes.length;
  }

  /** Makes room for this many bytes, and for the headers that will wrap them. */
  void reserve(long count) {
    if (count + HEADROOM > start) {
      grow(count + HEADROOM);
    }
  }

  /** Claims room for content that the caller fills, and gives its index in {@link #bytes}. */
  int prependRoom(long count) {
    reserve(count);
    start -= (int) count;
    return start;
  }

  void prepend(byte[] content) {
    int at = prependRoom(content.length);
    System.arraycopy(content, 0, bytes, at, content.length);
  }

  /** Prepends the {@code count} high bytes of a little-endian word, into reserved room. */
  void prependHighBytes(long word, int count) {
    LittleEndian.putLong(bytes, start - Long.BYTES, word);
    start -= count;
  }

  void prependFloat(float value) {
    int at = prependRoom(Float.BYTES);
    LittleEndian.putInt(bytes, at, Float.floatToRawIntBits(value));
  }

  void prependVarint(long value) {
    reserve(MAX_VARINT_BYTES);
    start = putVarintBefore(bytes, start, value);
  }

  /** Makes all that was prepended since the buffer had {@code sizeBefore} bytes a field. */
  void wrap(int tag, int sizeBefore) {
    int length = size() - sizeBefore;
    prependVarint(length);
    bytes[--start] = (byte) tag;
  }

  /** Prepends the elements of an array of longs that has no nulls. */
  void prependVarints(ArrayData longs) {
    int index = longs.numElements();
    while (index > 0) {
      reserve(MAX_VARINT_BYTES);
      int stop = Math.max(0, index - (start - HEADROOM) / MAX_VARINT_BYTES);
      byte[] target = bytes;
      int at = start;
      while (index > stop) {
        at = putVarintBefore(target, at, longs.getLong(--index));
      }
      start = at;
    }
  }

  /**
   * Stores eight bytes whatever the varint's size, so no branch depends on that. The spare bytes
   * fall before it, where they will be overwritten.
   */
  private static int putVarintBefore(byte[] target, int end, long value) {
    long halves = (value & 0x0fffffffL) | (value << 4 & 0x0fffffff00000000L);
    long pairs = (halves & 0x00003fff00003fffL) | (halves << 2 & 0x3fff00003fff0000L);
    long groups = (pairs & 0x007f007f007f007fL) | (pairs << 1 & 0x7f007f007f007f00L);
    if (value >>> 56 == 0) {
      int spareBits = Long.numberOfLeadingZeros(groups | 1) & ~7;
      LittleEndian.putLong(target, end - Long.BYTES, groups << spareBits | HIGH_BITS >>> 8);
      return end - Long.BYTES + (spareBits >>> 3);
    }
    // Nine bytes, or ten if negative: the sign bit is then also the ninth byte's continuation bit.
    int at = end - 9 - (int) (value >>> 63);
    target[end - 1] = 1;
    target[at + 8] = (byte) (value >>> 56);
    LittleEndian.putLong(target, at, groups | HIGH_BITS);
    return at;
  }

  private void grow(long room) {
    int size = size();
    if (size + room > Frame.MAX_DATA_BYTES) {
      throw new UnfitDataException("the record would be larger than protobuf's limit of 2 GiB.");
    }
    long roomy = Math.max(size + room + 4096, bytes.length * 3L / 2);
    byte[] grown = new byte[(int) Math.min(roomy, Frame.MAX_DATA_BYTES)];
    System.arraycopy(bytes, start, grown, grown.length - size, size);
    bytes = grown;
    start = grown.length - size;
  }
}
