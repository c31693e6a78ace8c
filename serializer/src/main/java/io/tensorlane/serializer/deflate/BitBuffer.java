package io.tensorlane.serializer.deflate;

import io.tensorlane.format.tfrecord.LittleEndian;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Collects bits, lowest first. Only {@link #reserve} checks for room. */
final class BitBuffer {
  private byte[] bytes = new byte[0];
  private int size;

  /** Fewer than eight bits that follow the whole bytes. */
  private long pending;

  private int pendingCount;

  /** Makes room for this many bits, and for the whole word that each store writes. */
  void reserve(long bits) {
    int needed = Math.toIntExact(size + bits / Byte.SIZE + 2 * Long.BYTES);
    if (needed > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(needed, bytes.length * 3 / 2));
    }
  }

  /** Appends up to 56 bits. */
  void put(long bits, int count) {
    long word = pending | bits << pendingCount;
    int total = pendingCount + count;
    LittleEndian.putLong(bytes, size, word);
    size += total >>> 3;
    pending = word >>> (total & ~7);
    pendingCount = total & 7;
  }

  /** Appends the code of each byte, three at a time. */
  void putCodes(byte[] source, int start, int end, HuffmanCode code) {
    int[] codes = code.codes;
    int[] lengths = code.lengths;
    int at = start;
    for (; at < end - 2; at += 3) {
      int first = source[at] & 0xff;
      int second = source[at + 1] & 0xff;
      int third = source[at + 2] & 0xff;
      int twoLengths = lengths[first] + lengths[second];
      put(
          codes[first] | codes[second] << lengths[first] | (long) codes[third] << twoLengths,
          twoLengths + lengths[third]);
    }
    for (; at < end; at++) {
      put(codes[source[at] & 0xff], lengths[source[at] & 0xff]);
    }
  }

  void padToByte() {
    put(0, -pendingCount & 7);
  }

  /** Appends bytes, after {@link #padToByte}. */
  void putBytes(byte[] source, int start, int length) {
    System.arraycopy(source, start, bytes, size, length);
    size += length;
  }

  /** Gives up the whole bytes, which stay valid until more is appended. */
  ByteBuffer take() {
    ByteBuffer whole = ByteBuffer.wrap(bytes, 0, size);
    size = 0;
    return whole;
  }
}
