package io.tensorlane.serializer.arrow;

import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;

/** What the middles of a field's first strings or binary values suggest about all of them. */
final class BytesSample {
  private static final int MAX_VALUES = 2048;
  private static final int MIN_VALUES = 64;
  private static final int VALUES_PER_TOLERATED_REPEAT = 1024;
  private static final int BYTES_PER_VALUE = 256;

  /** How much more often than among random bytes two may be equal. */
  private static final double TOLERATED_BIAS = 1.25;

  private final Set<Integer> hashes = new HashSet<>();
  private final int[] byteCounts = new int[256];
  private int values;

  BytesSample() {}

  boolean seemsUnique() {
    return values >= MIN_VALUES && values - hashes.size() <= values / VALUES_PER_TOLERATED_REPEAT;
  }

  boolean seemsCompressed() {
    double bytes = IntStream.of(byteCounts).sum();
    double equalPairs = IntStream.of(byteCounts).mapToDouble(count -> (double) count * count).sum();
    return equalPairs * byteCounts.length < TOLERATED_BIAS * bytes * bytes;
  }

  boolean isComplete() {
    return values == MAX_VALUES;
  }

  void add(long address, int length) {
    if (!isComplete()) {
      int taken = Math.min(length, BYTES_PER_VALUE);
      take(address + (length - taken) / 2, taken);
    }
  }

  private void take(long address, int length) {
    values++;
    hashes.add(Murmur3_x86_32.hashUnsafeBytes(null, address, length, 0));
    for (int at = 0; at < length; at++) {
      byteCounts[Byte.toUnsignedInt(Platform.getByte(null, address + at))]++;
    }
  }
}
