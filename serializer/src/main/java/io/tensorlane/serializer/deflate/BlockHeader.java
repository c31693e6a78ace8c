package io.tensorlane.serializer.deflate;

import java.util.Arrays;

/** The description of a block's two codes: their lengths, in runs, in a third code. */
final class BlockHeader {
  private static final int REPEAT_LAST = 16;
  private static final int FEW_ZEROS = 17;
  private static final int MANY_ZEROS = 18;
  private static final int[] EXTRA_BITS = {2, 3, 7};
  private static final int[] ORDER = {
    16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15
  };

  private final HuffmanCode literals;
  private final HuffmanCode distances;
  private final HuffmanCode code = new HuffmanCode(ORDER.length, 7);
  private final int[] symbols;
  private final int[] extras;
  private int size;
  private int listedLengths;

  BlockHeader(HuffmanCode literals, HuffmanCode distances) {
    this.literals = literals;
    this.distances = distances;
    this.symbols = new int[literals.lengths.length + distances.lengths.length];
    this.extras = new int[symbols.length];
  }

  /** Describes the codes as they are now, and gives the bits that {@link #write} will take. */
  long build() {
    size = 0;
    Arrays.fill(code.counts, 0);
    addRuns(literals);
    addRuns(distances);
    long bits = code.build();
    for (int i = 0; i < EXTRA_BITS.length; i++) {
      bits += (long) code.counts[REPEAT_LAST + i] * EXTRA_BITS[i];
    }
    listedLengths = ORDER.length;
    while (code.lengths[ORDER[listedLengths - 1]] == 0) {
      listedLengths--;
    }
    return 5 + 5 + 4 + 3L * listedLengths + bits;
  }

  void write(BitBuffer out) {
    out.put(literals.usedSymbols() - 257, 5);
    out.put(distances.usedSymbols() - 1, 5);
    out.put(listedLengths - 4, 4);
    for (int i = 0; i < listedLengths; i++) {
      out.put(code.lengths[ORDER[i]], 3);
    }
    for (int i = 0; i < size; i++) {
      out.put(code.codes[symbols[i]], code.lengths[symbols[i]]);
      if (symbols[i] >= REPEAT_LAST) {
        out.put(extras[i], EXTRA_BITS[symbols[i] - REPEAT_LAST]);
      }
    }
  }

  private void addRuns(HuffmanCode described) {
    int[] lengths = described.lengths;
    int end = described.usedSymbols();
    for (int at = 0; at < end; ) {
      int length = lengths[at];
      int longest = Math.min(length == 0 ? 138 : 6, end - at);
      int run = 1;
      while (run < longest && lengths[at + run] == length) {
        run++;
      }
      if (length == 0 && run >= 11) {
        add(MANY_ZEROS, run - 11);
      } else if (length == 0 && run >= 3) {
        add(FEW_ZEROS, run - 3);
      } else if (run >= 3 && at > 0 && lengths[at - 1] == length) {
        add(REPEAT_LAST, run - 3);
      } else {
        add(length, 0);
        run = 1;
      }
      at += run;
    }
  }

  private void add(int symbol, int extra) {
    code.counts[symbol]++;
    symbols[size] = symbol;
    extras[size++] = extra;
  }
}
