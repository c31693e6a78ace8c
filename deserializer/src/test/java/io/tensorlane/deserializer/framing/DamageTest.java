package io.tensorlane.deserializer.framing;

import static io.tensorlane.deserializer.framing.TestFile.DROP;
import static io.tensorlane.deserializer.framing.TestFile.FAIL;
import static io.tensorlane.deserializer.framing.TestFile.frames;
import static io.tensorlane.deserializer.framing.TestFile.header;
import static io.tensorlane.deserializer.framing.TestFile.join;
import static io.tensorlane.deserializer.framing.TestFile.randomRecords;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DamageTest {
  private static final String NESTED =
      "<" + new String(frames("inner 1", "inner 2"), ISO_8859_1) + ">";

  @Test
  void readsTensorFlowsEmptyRecordAndAnEmptyFile() throws IOException {
    assertThat(
            new TestFile(HexFormat.of().parseHex("000000000000000029039807d8ea82a2")).readAll(FAIL))
        .containsExactly("");
    assertThat(new TestFile(new byte[0]).readAll(FAIL)).isEmpty();
  }

  @Test
  void anyFlippedBitCostsExactlyItsOwnRecord() throws IOException {
    int start = frames("first").length;
    for (int bit = start * 8; bit < frames("first", NESTED).length * 8; bit++) {
      byte[] bytes = frames("first", NESTED, "last");
      bytes[bit / 8] ^= (byte) (1 << (bit % 8));
      TestFile file = new TestFile(bytes);

      assertThatThrownBy(() -> file.readAll(FAIL))
          .hasMessageContainingAll("/data/data.tfrecord at byte offset " + start, "checksum");
      assertThat(file.readAll(DROP)).containsExactly("first", "last");
      assertThat(file.drops).hasSize(1);
    }
  }

  @Test
  void aFileCutAnywhereInsideARecordIsTruncated() throws IOException {
    byte[] whole = frames("first", "second");
    int second = frames("first").length;
    for (int length = 1; length < whole.length; length++) {
      TestFile file = new TestFile(Arrays.copyOf(whole, length));
      if (length != second) {
        assertThatThrownBy(() -> file.readAll(FAIL))
            .hasMessageContainingAll("offset " + (length < second ? 0 : second), "truncated");
        assertThat(file.readAll(DROP)).isEqualTo(length < second ? List.of() : List.of("first"));
        assertThat(file.drops).hasSize(1);
      }
    }
  }

  @Test
  void keepsTheRecordsThatWereAppendedToACutFile() throws IOException {
    byte[] whole = frames("first", "x".repeat(70));
    for (int length = frames("first").length + 1; length < whole.length; length++) {
      TestFile file = new TestFile(join(Arrays.copyOf(whole, length), frames("a", "b", "c")));
      assertThat(file.readAll(DROP))
          .as("cut at %d", length)
          .containsExactly("first", "a", "b", "c");
    }
  }

  @Test
  void aCutRecordDoesNotGiveUpTheFramesInsideIt() throws IOException {
    byte[] whole = frames("first", NESTED);
    assertThat(new TestFile(Arrays.copyOf(whole, whole.length - 10)).readAll(DROP))
        .containsExactly("first");
  }

  @Test
  void earlierDamageDoesNotLetNestedFramesThrough() throws IOException {
    byte[] bytes = frames("first", "wiped", "kept", NESTED, "last");
    Arrays.fill(bytes, 21, 36, (byte) 0);
    bytes[frames("first", "wiped", "kept").length] ^= 1;

    assertThat(new TestFile(bytes).readAll(DROP)).containsExactly("first", "kept", "last");
  }

  @Test
  void anErasedHeadIsDamageAndNotText() throws IOException {
    byte[] bytes = frames("x".repeat(5000), "kept");
    Arrays.fill(bytes, 0, 4096, (byte) 0xff);

    assertThat(new TestFile(bytes).readAll(DROP)).containsExactly("kept");
  }

  @Test
  void overlappingForgedFramesAreNotEachChecked() throws IOException {
    int count = 400_000;
    TestFile file =
        new TestFile(
            join(Collections.nCopies(count, header(count / 2 * 12 - 16)).toArray(byte[][]::new)));

    assertThat(file.readAll(DROP)).isEmpty();
    assertThat(file.drops).hasSizeBetween(1, 200);
  }

  @Property(tries = 200, seed = "5")
  void burstsOfDamageCostOnlyTheRecordsThatTheyTouch(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    List<String> records = randomRecords(seed, 100, 200);
    byte[] intact = frames(records);
    byte[] bytes = intact.clone();
    for (int burst = 0; burst < 8; burst++) {
      int from = random.nextInt(bytes.length);
      Arrays.fill(
          bytes,
          from,
          Math.min(bytes.length, from + random.nextInt(1, 400)),
          (byte) (random.nextInt(2) * 0xab));
    }
    List<String> untouched = new ArrayList<>();
    int at = 0;
    for (String record : records) {
      int end = at + record.length() + 16;
      if (Arrays.equals(bytes, at, end, intact, at, end)) {
        untouched.add(record);
      }
      at = end;
    }

    assertThat(new TestFile(bytes).readInSplits(DROP, random.nextInt(50, 20_000)))
        .isEqualTo(untouched);
  }

  @ParameterizedTest
  @ValueSource(longs = {-1, Long.MIN_VALUE, Long.MAX_VALUE, 1L << 40, Integer.MAX_VALUE, 500 << 20})
  void aForgedLengthIsRefusedWithoutAllocatingIt(long length) throws IOException {
    TestFile file = new TestFile(join(frames("first"), header(length), frames("last")));
    com.sun.management.ThreadMXBean threads =
        (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();

    assertThatThrownBy(() -> file.readAll(FAIL))
        .hasMessageContainingAll("offset 21", Long.toUnsignedString(length));
    assertThat(file.readAll(DROP)).containsExactly("first", "last");
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(50 << 20);
  }

  @Test
  void aRecordOverTheLimitNamesTheOption() throws IOException {
    TestFile file = new TestFile(frames("12345", NESTED, "last"));

    assertThatThrownBy(() -> file.readAll(new FramingRules(true, 5, false)))
        .hasMessageContainingAll("offset 21", "maxRecordBytes");
    assertThat(file.readAll(new FramingRules(true, 5, true))).containsExactly("12345", "last");
    assertThat(file.drops).hasSize(1);
  }

  @Test
  void withoutVerificationOnlyTheLengthIsChecked() throws IOException {
    FramingRules trusting = new FramingRules(false, 100, false);
    byte[] bytes = frames("a", "b");
    bytes[12] = 'z';
    assertThat(new TestFile(bytes).readAll(trusting)).containsExactly("z", "b");

    bytes[17] = 2;
    assertThatThrownBy(() -> new TestFile(bytes).readAll(trusting)).hasMessageContaining("length");
  }

  @ParameterizedTest
  @CsvSource({
    "version https://git-lfs.github.com/spec/v1, Git LFS pointer",
    "PAR1 and so on, Parquet",
    "id;label, text",
    "x^2 begins like zlib, text",
    "'{\"a\": 1}', text"
  })
  void aForeignFileIsNamedInEveryMode(String content, String description) {
    for (FramingRules rules : List.of(FAIL, DROP)) {
      assertThatThrownBy(() -> new TestFile(content.getBytes(UTF_8)).readInSplits(rules, 5))
          .hasMessageContainingAll(
              "data.tfrecord at byte offset 0", "not a TFRecord file", description);
    }
  }

  @Test
  void aDamagedLengthThatBeginsLikeUtf16IsNotTakenForText() throws IOException {
    byte[] bytes = frames("x".repeat(0xFEFF), "last");
    bytes[8] ^= 1;
    assertThat(new TestFile(bytes).readAll(DROP)).containsExactly("last");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "dataset_info.json",
        "features.json",
        "label.labels.txt",
        "train.idx",
        "schema.pbtxt"
      })
  void aSideFileIsSkippedUnlessItHoldsRecords(String name) throws IOException {
    for (FramingRules rules : List.of(FAIL, DROP)) {
      for (byte[] content :
          List.of("{}".getBytes(UTF_8), "0 31\n31 40\n71 9\n".getBytes(UTF_8), new byte[64])) {
        TestFile file = new TestFile(name, content);
        assertThat(file.readInSplits(rules, 7)).isEmpty();
        assertThat(file.drops).isEmpty();
      }
      assertThat(new TestFile(name, frames("a")).readAll(rules)).containsExactly("a");
    }
  }
}
