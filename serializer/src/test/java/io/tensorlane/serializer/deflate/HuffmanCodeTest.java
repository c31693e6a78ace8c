package io.tensorlane.serializer.deflate;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class HuffmanCodeTest {
  /** Counts that span many powers of two would give Huffman's own tree too many levels. */
  @Property(tries = 2000, seed = "1")
  void isCompleteAndWithinItsLimit(@ForAll long seed, @ForAll boolean small) {
    Random random = new Random(seed);
    int maxLength = small ? 7 : 15;
    HuffmanCode code = new HuffmanCode(small ? 19 : 286, maxLength);
    for (int used = random.nextInt(code.counts.length); used >= 0; used--) {
      code.counts[random.nextInt(code.counts.length)] = 1 + random.nextInt(1 << random.nextInt(17));
    }

    assertThat((double) code.build()).isGreaterThanOrEqualTo(code.leastBits() - 1e-6);
    assertThat(Arrays.stream(code.lengths).max().orElseThrow()).isLessThanOrEqualTo(maxLength);
    assertThat(
            Arrays.stream(code.lengths)
                .filter(length -> length > 0)
                .map(length -> 1 << (maxLength - length))
                .sum())
        .isEqualTo(1 << maxLength);
    for (int symbol = 0; symbol < code.counts.length; symbol++) {
      assertThat(code.counts[symbol] == 0 || code.lengths[symbol] > 0).isTrue();
    }
  }
}
