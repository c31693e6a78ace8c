package io.tensorlane.serializer.example;

import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.Frame;
import io.tensorlane.format.tfrecord.LittleEndian;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.unsafe.Platform;

/**
 * A buffer that is filled from its end. Protobuf puts each message's length before it, and going
 * backwards every length is known when its turn comes, with no pass to measure and nothing to move.
 */
final class ReverseBuffer {
  /** Room for the tags and lengths around one run, and for a store of eight bytes before those. */
  private static final int HEADROOM = 64;

  /** Most headers fit these, which are stored with no loop. Spare ones fall in the headroom. */
  private static final int MIN_WORDS = 4;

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

  /** The first {@code count} bytes, in the form that {@link #prependWords} takes. */
  long[] firstBytesAsWords(int count) {
    reserve(Long.BYTES);
    long[] words = new long[(count + Long.BYTES - 1) / Long.BYTES];
    Arrays.setAll(words, i -> LittleEndian.getLong(bytes, start + count - (i + 1) * Long.BYTES));
    return Arrays.copyOf(words, Math.max(words.length, MIN_WORDS));
  }

  /** Prepends the last {@code count} bytes of little-endian words, which come last word first. */
  void prependWords(long[] words, int count) {
    reserve(count);
    for (int i = 0; i < MIN_WORDS; i++) {
      LittleEndian.putLong(bytes, start - (i + 1) * Long.BYTES, words[i]);
    }
    for (int i = MIN_WORDS; i < words.length; i++) {
      LittleEndian.putLong(bytes, start - (i + 1) * Long.BYTES, words[i]);
    }
    start -= count;
  }

  /** A short value is copied as two words, which may overlap, in a fraction of a call's time. */
  void prependMemory(Object base, long source, int length) {
    int at = prependRoom(length);
    long target = LittleEndian.address(bytes, at, length);
    if (length >= Long.BYTES && length <= 2 * Long.BYTES) {
      int last = length - Long.BYTES;
      Platform.putLong(bytes, target, Platform.getLong(base, source));
      Platform.putLong(bytes, target + last, Platform.getLong(base, source + last));
    } else if (length >= Integer.BYTES && length < Long.BYTES) {
      int last = length - Integer.BYTES;
      Platform.putInt(bytes, target, Platform.getInt(base, source));
      Platform.putInt(bytes, target + last, Platform.getInt(base, source + last));
    } else {
      Platform.copyMemory(base, source, bytes, target, length);
    }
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
  void prependVarints(UnsafeArrayData longs) {
    Object base = longs.getBaseObject();
    int left = longs.numElements();
    long first = longs.getBaseOffset() + UnsafeArrayData.calculateHeaderPortionInBytes(left);
    while (left > 1) {
      reserve(2 * MAX_VARINT_BYTES);
      int pairs = Math.min(left / 2, (start - HEADROOM) / (2 * MAX_VARINT_BYTES));
      byte[] target = bytes;
      int at = start;
      for (int i = 0; i < pairs; i++) {
        left -= 2;
        long address = first + (long) left * Long.BYTES;
        at =
            putPairBefore(
                target,
                at,
                Platform.getLong(base, address),
                Platform.getLong(base, address + Long.BYTES));
      }
      start = at;
    }
    if (left == 1) {
      prependVarint(longs.getLong(0));
    }
  }

  /** Encodes two numbers of up to 28 bits at once, each in one half of a word. */
  private static int putPairBefore(byte[] target, int end, long first, long second) {
    if ((first | second) >>> 28 != 0) {
      return putVarintBefore(target, putVarintBefore(target, end, second), first);
    }
    long groups = spreadHalves(first | second << 32);
    return putGroupsBefore(
        target, putGroupsBefore(target, end, (int) (groups >>> 32)), (int) groups);
  }

  private static int putGroupsBefore(byte[] target, int end, int groups) {
    int spareBits = Integer.numberOfLeadingZeros(groups | 1) & ~7;
    LittleEndian.putInt(target, end - Integer.BYTES, groups << spareBits | 0x808080);
    return end - Integer.BYTES + (spareBits >>> 3);
  }

  /**
   * Gives each seven bits of both 28-bit halves a byte. Adding bits to themselves shifts them up.
   */
  private static long spreadHalves(long halves) {
    long groups = halves + (halves & 0xffffff80ffffff80L);
    groups += groups & 0xffff8000ffff8000L;
    return groups + (groups & 0xff800000ff800000L);
  }

  /**
   * Stores eight bytes whatever the varint's size, so no branch depends on that. The spare bytes
   * fall before it, where they will be overwritten.
   */
  private static int putVarintBefore(byte[] target, int end, long value) {
    long groups = spreadHalves((value & 0x0fffffffL) | (value << 4 & 0x0fffffff00000000L));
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
