package io.tensorlane.deserializer.framing;

import static io.tensorlane.deserializer.framing.TestFile.DROP;
import static io.tensorlane.deserializer.framing.TestFile.FAIL;
import static io.tensorlane.deserializer.framing.TestFile.frames;
import static io.tensorlane.deserializer.framing.TestFile.randomRecords;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tensorlane.format.MalformedDataException;
import io.tensorlane.format.UnfitDataException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SplittingTest {
  @Test
  void everySplitSizeGivesEachRecordExactlyOnce() throws IOException {
    List<String> records = new ArrayList<>(randomRecords(1, 30, 60));
    records.addAll(10, List.of("", "", "\0".repeat(100)));
    TestFile file = new TestFile(frames(records));
    for (int splitBytes = 1; splitBytes <= file.length() + 1; splitBytes++) {
      assertThat(file.readInSplits(FAIL, splitBytes))
          .as("splits of %d", splitBytes)
          .isEqualTo(records);
    }
  }

  @Property(tries = 25, seed = "3")
  void soDoFilesLargerThanTheBuffersAndShortReads(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    int maxLength = 1 << random.nextInt(6, 22);
    List<String> records = randomRecords(seed, (8 << 20) / maxLength, maxLength);
    TestFile file = new TestFile(frames(records));
    file.maxReadBytes = random.nextInt(1000, 500_000);

    assertThat(file.readInSplits(FAIL, random.nextInt(100_000, 3_000_000)).equals(records))
        .isTrue();
  }

  @Test
  void framesInsideASmallRecordAreNeverTakenForRecords() throws IOException {
    String nested = new String(frames(randomRecords(2, 20, 20)), ISO_8859_1);
    List<String> records = List.of("a", nested, "b", nested + nested);
    TestFile file = new TestFile(frames(records));
    for (int splitBytes = 1; splitBytes <= file.length(); splitBytes++) {
      assertThat(file.readInSplits(FAIL, splitBytes)).isEqualTo(records);
    }
  }

  @Test
  void aSearchThatALargeRecordFoolsFailsInEveryMode() throws IOException {
    List<String> records =
        List.of("a", new String(frames(randomRecords(3, 4000, 2000)), ISO_8859_1), "b");
    TestFile file = new TestFile(frames(records));

    for (FramingRules rules : List.of(FAIL, DROP)) {
      assertThatThrownBy(() -> file.readInSplits(rules, 1 << 20))
          .isInstanceOf(UnfitDataException.class)
          .hasMessageContainingAll("data.tfrecord", "splittable=false");
    }
    assertThat(file.readAll(FAIL).equals(records)).isTrue();
  }

  @Test
  void theSearchStaysLinearWhenRecordsAreLargerThanASplit() throws IOException {
    List<String> records = List.of("x".repeat(20 << 20), "y".repeat(20 << 20));
    TestFile file = new TestFile(frames(records));

    assertThat(file.readInSplits(FAIL, 512 << 10).equals(records)).isTrue();
    assertThat(file.bytesRead).isLessThan(4 * file.length());
  }

  @Test
  void damageIsNeverSkippedInSilenceWhereverASplitBegins() throws IOException {
    List<String> records = randomRecords(4, 6, 12);
    byte[] intact = frames(records);
    for (int damaged = 0; damaged < intact.length; damaged++) {
      byte[] bytes = intact.clone();
      bytes[damaged] ^= 0x10;
      TestFile file = new TestFile(bytes);
      List<String> survivors = file.readAll(DROP);
      assertThat(survivors).hasSize(records.size() - 1);
      for (int splitBytes = 1; splitBytes < bytes.length; splitBytes += 3) {
        int size = splitBytes;
        assertThatThrownBy(() -> file.readInSplits(FAIL, size))
            .isInstanceOf(MalformedDataException.class);
        assertThat(file.readInSplits(DROP, size)).isEqualTo(survivors);
        assertThat(file.drops).hasSize(1);
      }
    }
  }
}
