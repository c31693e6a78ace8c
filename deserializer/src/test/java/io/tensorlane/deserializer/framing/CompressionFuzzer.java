package io.tensorlane.deserializer.framing;

import static io.tensorlane.deserializer.framing.TestFile.DROP;
import static io.tensorlane.deserializer.framing.TestFile.FAIL;
import static io.tensorlane.deserializer.framing.TestFile.frames;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.code_intelligence.jazzer.junit.FuzzTest;
import io.tensorlane.format.DataException;
import io.tensorlane.format.tfrecord.Compression;
import java.io.IOException;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What each compression's own library writes, whole, changed, cut, or followed by any bytes. */
class CompressionFuzzer {
  /** These have a checksum of their own, and mark their end. */
  private static final Set<Compression> SEALED =
      EnumSet.of(Compression.GZIP, Compression.ZLIB, Compression.BZIP2);

  @FuzzTest(maxDuration = "10m")
  void givesTheWrittenRecordsOrATypedError(FuzzedDataProvider input) throws IOException {
    Compression compression = input.pickValue(Compression.values());
    List<String> records =
        Stream.generate(() -> input.consumeAsciiString(20).repeat(input.consumeInt(1, 40)))
            .limit(input.consumeInt(0, 4))
            .toList();
    byte[] intact = Compressed.compress(compression, frames(records));
    byte[] changed = intact.clone();
    for (int edits = input.consumeInt(0, 4); edits > 0 && changed.length > 0; edits--) {
      changed[input.consumeInt(0, changed.length - 1)] ^= input.consumeByte();
    }
    byte[] kept =
        input.consumeBoolean()
            ? Arrays.copyOf(changed, input.consumeInt(0, changed.length))
            : changed;
    byte[] foreign = input.consumeBoolean() ? input.consumeRemainingAsBytes() : new byte[0];
    byte[] bytes = TestFile.join(kept, foreign);
    boolean untouched = Arrays.equals(bytes, intact);

    for (FramingRules rules : List.of(FAIL, DROP)) {
      TestFile file = Compressed.file(compression, bytes);
      try {
        List<String> read = file.readAll(rules);
        boolean calledWhole = file.drops.isEmpty() && foreign.length == 0 && kept.length > 0;
        if (untouched || (calledWhole && SEALED.contains(compression))) {
          assertThat(read).isEqualTo(records);
        } else if (foreign.length == 0) {
          assertThat(records.containsAll(read)).isTrue();
        }
      } catch (DataException e) {
        assertThat(untouched).as(e.getMessage()).isFalse();
      }
    }
  }
}
