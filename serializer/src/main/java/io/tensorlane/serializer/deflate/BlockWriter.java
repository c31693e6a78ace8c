package io.tensorlane.serializer.deflate;

import java.util.Arrays;

/** Writes each block in Huffman codes of its own, or as it is where those would gain too little. */
final class BlockWriter {
  private static final int STORED = 0;
  private static final int DYNAMIC = 2;
  private static final int TYPE_BITS = 3;
  private static final int MAX_STORED_BYTES = 0xffff;
  private static final int MAX_CODE_BITS = 15;
  private static final int END_OF_BLOCK = 256;
  private static final int FIRST_LENGTH = 257;
  private static final int LONGEST_LENGTH = 285;
  private static final int DISTANCE_SYMBOLS = 30;

  /** A stored block is several times as quick to write and to read, which is worth 1% of it. */
  private static final double WORTHWHILE_BITS_PER_BYTE = 0.99 * Byte.SIZE;

  private final HuffmanCode literals = new HuffmanCode(LONGEST_LENGTH + 1, MAX_CODE_BITS);
  private final HuffmanCode distances = new HuffmanCode(DISTANCE_SYMBOLS, MAX_CODE_BITS);
  private final BlockHeader header = new BlockHeader(literals, distances);
  private final BitBuffer out;

  BlockWriter(BitBuffer out) {
    this.out = out;
  }

  void write(byte[] bytes, int start, int end, Matches matches, boolean last) {
    long extraBits = countSymbols(bytes, start, end, matches);
    double worthwhile = (end - start) * WORTHWHILE_BITS_PER_BYTE;
    long bits =
        literals.leastBits() >= worthwhile
            ? Long.MAX_VALUE
            : TYPE_BITS + extraBits + literals.build() + distances.build() + header.build();
    if (bits < worthwhile) {
      out.reserve(bits);
      putType(DYNAMIC, last);
      header.write(out);
      putSymbols(bytes, start, end, matches);
    } else {
      store(bytes, start, end, last);
    }
  }

  /** Ends at a whole byte, by an empty block unless the stream ends too. */
  void align(boolean last) {
    if (last) {
      out.padToByte();
    } else {
      store(new byte[0], 0, 0, false);
    }
  }

  private void store(byte[] bytes, int start, int end, boolean last) {
    int at = start;
    do {
      int length = Math.min(end - at, MAX_STORED_BYTES);
      out.reserve(Byte.SIZE + Integer.SIZE + (long) length * Byte.SIZE);
      putType(STORED, last && at + length == end);
      out.padToByte();
      out.put(length, Short.SIZE);
      out.put(length ^ 0xffff, Short.SIZE);
      out.putBytes(bytes, at, length);
      at += length;
    } while (at < end);
  }

  private void putType(int type, boolean last) {
    out.put(type << 1 | (last ? 1 : 0), TYPE_BITS);
  }

  /** Gives the number of bits that lengths and distances take besides their symbols. */
  private long countSymbols(byte[] bytes, int start, int end, Matches matches) {
    Arrays.fill(literals.counts, 0);
    Arrays.fill(distances.counts, 0);
    long extraBits = 0;
    int at = start;
    for (int i = 0; i < matches.count(); i++) {
      countLiterals(bytes, at, matches.start(i));
      int length = matches.length(i);
      int distance = matches.distance(i);
      literals.counts[lengthSymbol(length)]++;
      distances.counts[distanceSymbol(distance)]++;
      extraBits += lengthExtraBits(length) + distanceExtraBits(distance);
      at = matches.start(i) + length;
    }
    countLiterals(bytes, at, end);
    literals.counts[END_OF_BLOCK] = 1;
    return extraBits;
  }

  private void countLiterals(byte[] bytes, int start, int end) {
    int[] counts = literals.counts;
    for (int at = start; at < end; at++) {
      counts[bytes[at] & 0xff]++;
    }
  }

  private void putSymbols(byte[] bytes, int start, int end, Matches matches) {
    int at = start;
    for (int i = 0; i < matches.count(); i++) {
      out.putCodes(bytes, at, matches.start(i), literals);
      int length = matches.length(i);
      int distance = matches.distance(i);
      put(literals, lengthSymbol(length), length - Matches.MIN_LENGTH, lengthExtraBits(length));
      put(distances, distanceSymbol(distance), distance - 1, distanceExtraBits(distance));
      at = matches.start(i) + length;
    }
    out.putCodes(bytes, at, end, literals);
    put(literals, END_OF_BLOCK, 0, 0);
  }

  /** Appends a symbol, and then the low bits of a number. */
  private void put(HuffmanCode code, int symbol, int number, int lowBits) {
    int length = code.lengths[symbol];
    out.put(code.codes[symbol] | (number & ((1 << lowBits) - 1)) << length, length + lowBits);
  }

  /** A length's symbol stands for its three highest bits, and a distance's for its two highest. */
  private static int lengthSymbol(int length) {
    int extraBits = lengthExtraBits(length);
    return length == Matches.MAX_LENGTH
        ? LONGEST_LENGTH
        : FIRST_LENGTH + 4 * extraBits + ((length - Matches.MIN_LENGTH) >>> extraBits);
  }

  private static int lengthExtraBits(int length) {
    return length == Matches.MAX_LENGTH ? 0 : bitsBelowHighest(3, length - Matches.MIN_LENGTH);
  }

  private static int distanceSymbol(int distance) {
    int extraBits = distanceExtraBits(distance);
    return 2 * extraBits + ((distance - 1) >>> extraBits);
  }

  private static int distanceExtraBits(int distance) {
    return bitsBelowHighest(2, distance - 1);
  }

  private static int bitsBelowHighest(int highest, int number) {
    return Integer.SIZE - highest - Integer.numberOfLeadingZeros(number | 1 << (highest - 1));
  }
}
