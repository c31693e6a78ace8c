package io.tensorlane.serializer.arrow;

import java.util.BitSet;

/** Packs a {@link BitSet} as Arrow wants it. */
final class Bits {
  private Bits() {}

  /** Appends {@code count} bits, which are set where the set's are clear, and empties the set. */
  static void moveInverted(BitSet bits, int count, GrowingBuffer target) {
    long[] words = bits.toLongArray();
    for (int word = 0; word < (count + 63L) / Long.SIZE; word++) {
      target.appendNumber(word < words.length ? ~words[word] : -1L, Long.BYTES);
    }
    bits.clear();
  }
}
