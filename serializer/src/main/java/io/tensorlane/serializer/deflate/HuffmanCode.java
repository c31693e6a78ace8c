package io.tensorlane.serializer.deflate;

import java.util.Arrays;

/** A canonical prefix code of limited length, built anew from each block's counts. */
final class HuffmanCode {
  private static final int SYMBOL_BITS = 9;

  /** How often each symbol occurs. The caller fills it before {@link #build}. */
  final int[] counts;

  final int[] lengths;

  /** Each symbol's code, with its first bit lowest. */
  final int[] codes;

  private final int maxLength;

  HuffmanCode(int symbols, int maxLength) {
    this.counts = new int[symbols];
    this.lengths = new int[symbols];
    this.codes = new int[symbols];
    this.maxLength = maxLength;
  }

  /**
   * No code holds the counted symbols in fewer bits. It is their collision entropy, which is never
   * above Shannon's and is much quicker to find than a code.
   */
  double leastBits() {
    long total = 0;
    long squares = 0;
    for (int count : counts) {
      total += count;
      squares += (long) count * count;
    }
    return total * Math.log((double) total * total / squares) / Math.log(2);
  }

  /** Gives the bits that the counted symbols take in the new code. */
  long build() {
    int[] leaves = leavesByRisingCount();
    int[] perLength = codesPerLength(leaves);
    Arrays.fill(lengths, 0);
    int leaf = 0;
    for (int length = maxLength; length > 0; length--) {
      for (int i = 0; i < perLength[length]; i++) {
        lengths[leaves[leaf++] & ((1 << SYMBOL_BITS) - 1)] = length;
      }
    }
    int[] next = new int[maxLength + 1];
    for (int length = 2; length <= maxLength; length++) {
      next[length] = (next[length - 1] + perLength[length - 1]) << 1;
    }
    long bits = 0;
    for (int symbol = 0; symbol < lengths.length; symbol++) {
      int length = lengths[symbol];
      if (length > 0) {
        codes[symbol] = Integer.reverse(next[length]++) >>> (Integer.SIZE - length);
        bits += (long) counts[symbol] * length;
      }
    }
    return bits;
  }

  /** One more than the last symbol that has a code. */
  int usedSymbols() {
    int used = lengths.length;
    while (lengths[used - 1] == 0) {
      used--;
    }
    return used;
  }

  /** Each count above its symbol. There are at least two, since decoders want a complete code. */
  private int[] leavesByRisingCount() {
    int[] leaves = new int[counts.length];
    int size = 0;
    for (int symbol = 0; symbol < counts.length; symbol++) {
      if (counts[symbol] > 0) {
        leaves[size++] = counts[symbol] << SYMBOL_BITS | symbol;
      }
    }
    for (int symbol = 0; size < 2; symbol++) {
      if (counts[symbol] == 0) {
        leaves[size++] = symbol;
      }
    }
    Arrays.sort(leaves, 0, size);
    return Arrays.copyOf(leaves, size);
  }

  private int[] codesPerLength(int[] leaves) {
    int[] depths = depths(leaves);
    int[] perLength = new int[maxLength + 1];
    // In units of the share of all codes that one of the greatest length takes.
    int excess = -(1 << maxLength);
    for (int leaf = 0; leaf < leaves.length; leaf++) {
      int length = Math.min(depths[leaf], maxLength);
      perLength[length]++;
      excess += 1 << (maxLength - length);
    }
    // Each turn moves a shorter code down a level, and one of the longest up beside it.
    for (; excess > 0; excess--) {
      int length = maxLength - 1;
      while (perLength[length] == 0) {
        length--;
      }
      perLength[length]--;
      perLength[length + 1] += 2;
      perLength[maxLength]--;
    }
    return perLength;
  }

  /** Huffman's tree, leaves first. Inner nodes arise in order of weight, so they need no heap. */
  private static int[] depths(int[] leaves) {
    int nodes = 2 * leaves.length - 1;
    int[] weights = new int[nodes];
    int[] parents = new int[nodes];
    for (int leaf = 0; leaf < leaves.length; leaf++) {
      weights[leaf] = leaves[leaf] >>> SYMBOL_BITS;
    }
    int leaf = 0;
    int inner = leaves.length;
    for (int node = leaves.length; node < nodes; node++) {
      for (int side = 0; side < 2; side++) {
        boolean takeLeaf =
            leaf < leaves.length && (inner == node || weights[leaf] <= weights[inner]);
        int child = takeLeaf ? leaf++ : inner++;
        weights[node] += weights[child];
        parents[child] = node;
      }
    }
    int[] depths = new int[nodes];
    for (int node = nodes - 2; node >= 0; node--) {
      depths[node] = depths[parents[node]] + 1;
    }
    return depths;
  }
}
