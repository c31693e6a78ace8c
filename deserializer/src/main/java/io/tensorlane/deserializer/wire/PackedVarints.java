package io.tensorlane.deserializer.wire;

import io.tensorlane.format.tfrecord.LittleEndian;

/** Bulk work on a packed run of varints whose last byte is known to end one. */
final class PackedVarints {
  private PackedVarints() {}

  static int count(byte[] bytes, int start, int end) {
    int count = 0;
    int at = start;
    for (; at < end - Long.BYTES; at += Long.BYTES) {
      count += Long.bitCount(~LittleEndian.getLong(bytes, at) & Wire.HIGH_BITS);
    }
    long stops = ~LittleEndian.getLong(bytes, at) & Wire.HIGH_BITS;
    return count + Long.bitCount(stops & Wire.lowBytes(end - at));
  }

  /**
   * Writes {@code count} little-endian longs. No branch depends on the size of a varint, since in
   * real data that is as good as random, except to tell small numbers from large ones.
   */
  static void decode(byte[] bytes, int start, int count, byte[] target, int targetStart) {
    int at = start;
    int out = targetStart;
    int last = targetStart + (count - 1) * Long.BYTES;
    while (out <= last) {
      long word = LittleEndian.getLong(bytes, at);
      long stops = ~word & Wire.HIGH_BITS;
      long laterStops = stops & (stops - 1);
      int firstBits = Long.numberOfTrailingZeros(stops) + 1;
      int bothBits = Long.numberOfTrailingZeros(laterStops) + 1;
      if (out < last && firstBits <= 32 && bothBits - firstBits <= 32) {
        // Two varints of up to four bytes each: give each a half of the word and decode both.
        long first = word & (stops ^ (stops - 1));
        long second = (word & (laterStops ^ (laterStops - 1))) >>> firstBits;
        long halves = Wire.joinGroupsInHalves(first | second << 32);
        LittleEndian.putLong(target, out, halves & 0xffffffffL);
        LittleEndian.putLong(target, out + Long.BYTES, halves >>> 32);
        out += 2 * Long.BYTES;
        at += bothBits >>> 3;
      } else if (stops != 0) {
        LittleEndian.putLong(target, out, Wire.firstVarint(word, stops));
        out += Long.BYTES;
        at += firstBits >>> 3;
      } else {
        LittleEndian.putLong(target, out, longVarint(bytes, at));
        out += Long.BYTES;
        at += longVarintSize(bytes, at);
      }
    }
  }

  /** The value of a varint of nine or ten bytes, as negative numbers and hashes are. */
  static long longVarint(byte[] bytes, int at) {
    long ninth = bytes[at + 8];
    long tenth = bytes[at + 9] & (ninth >> 63);
    if (tenth < 0) {
      throw Wire.malformed("a number is longer than 10 bytes");
    }
    return Wire.firstVarint(LittleEndian.getLong(bytes, at), 0)
        | (ninth & 0x7f) << 56
        | tenth << 63;
  }

  static int longVarintSize(byte[] bytes, int at) {
    return 9 + (bytes[at + 8] >>> 31);
  }
}
