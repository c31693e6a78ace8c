package io.tensorlane.cli.convert;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.expressions.XXH64;

/**
 * A seeded shuffle of the numbers below a size, which needs no table: a Feistel network on enough
 * bits, applied again until the result is in range.
 */
record Permutation(long size, long seed) implements Serializable {
  private static final int ROUNDS = 8;

  long apply(long number) {
    int halfBits = Math.max(2, (Long.SIZE - Long.numberOfLeadingZeros(size) + 1) / 2);
    long mask = (1L << halfBits) - 1;
    long result = number;
    do {
      long left = result >>> halfBits;
      long right = result & mask;
      for (int round = 0; round < ROUNDS; round++) {
        long mixed = left ^ (XXH64.hashLong(right, XXH64.hashInt(round, seed)) & mask);
        left = right;
        right = mixed;
      }
      result = (left << halfBits) | right;
    } while (result >= size);
    return result;
  }
}
