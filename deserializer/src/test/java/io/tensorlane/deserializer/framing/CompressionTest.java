package io.tensorlane.deserializer.framing;

import static io.tensorlane.deserializer.framing.Compressed.compress;
import static io.tensorlane.deserializer.framing.Compressed.file;
import static io.tensorlane.deserializer.framing.TestFile.DROP;
import static io.tensorlane.deserializer.framing.TestFile.FAIL;
import static io.tensorlane.deserializer.framing.TestFile.frames;
import static io.tensorlane.deserializer.framing.TestFile.join;
import static io.tensorlane.deserializer.framing.TestFile.randomRecords;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tensorlane.format.DataException;
import io.tensorlane.format.tfrecord.Compression;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipParameters;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.EnumSource.Mode;
import org.junit.jupiter.params.provider.ValueSource;

class CompressionTest {
  @ParameterizedTest
  @EnumSource
  void readsEveryMemberOnceWhateverTheSplits(Compression compression) throws IOException {
    List<String> records = new ArrayList<>(randomRecords(1, 50, 3000));
    records.add(20, "large".repeat(150_000));
    byte[] plain = frames(records);
    byte[] members =
        join(
            compress(compression, Arrays.copyOf(plain, 5000)),
            compress(compression, Arrays.copyOfRange(plain, 5000, plain.length)));
    TestFile file = file(compression, members);
    file.maxReadBytes = 777;

    assertThat(file.readInSplits(FAIL, 10_000).equals(records)).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void anEmptyShardHasNoRecords(Compression compression) throws IOException {
    assertThat(file(compression, compress(compression, new byte[0])).readAll(FAIL)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = "NONE", mode = Mode.EXCLUDE)
  void aFileCutInsideAMemberIsNeverTakenForWhole(Compression compression) throws IOException {
    byte[] first = compress(compression, frames("a", "b"));
    byte[] both = join(first, compress(compression, frames("c", "d")));
    for (int length = 1; length < both.length; length++) {
      TestFile file = file(compression, Arrays.copyOf(both, length));
      if (length != first.length) {
        assertThatThrownBy(() -> file.readAll(FAIL))
            .as("cut at %d", length)
            .isInstanceOf(DataException.class);
      }
      if (length > first.length) {
        assertThat(file.readAll(DROP)).as("cut at %d", length).startsWith("a", "b");
        assertThat(file.drops).hasSize(1);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = "NONE", mode = Mode.EXCLUDE)
  void damageGivesTheRightRecordsOrATypedError(Compression compression) throws IOException {
    List<String> records = randomRecords(2, 5, 30);
    byte[] intact = compress(compression, frames(records));
    for (int at = 0; at < intact.length; at++) {
      byte[] bytes = intact.clone();
      bytes[at] ^= 0x41;
      try {
        assertThat(file(compression, bytes).readAll(FAIL)).isEqualTo(records);
      } catch (DataException e) {
        assertThat(e).hasMessageContaining("/data/shard");
      }
    }
  }

  @Test
  void keepsAllThatPrecedesTheCutOfAGzipFile() throws IOException {
    List<String> records =
        Stream.generate(new Random(3)::nextLong).limit(1000).map(Long::toHexString).toList();
    byte[] whole = compress(Compression.GZIP, frames(records));
    TestFile file = new TestFile(Arrays.copyOf(whole, whole.length / 2));

    assertThatThrownBy(() -> file.readAll(FAIL)).hasMessageContainingAll("truncated", "gzip");
    List<String> kept = file.readAll(DROP);
    assertThat(kept).hasSizeGreaterThan(480).isEqualTo(records.subList(0, kept.size()));
  }

  @Test
  void readsAGzipHeaderWithANameAndAComment() throws IOException {
    GzipParameters parameters = new GzipParameters();
    parameters.setComment("made elsewhere");
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (OutputStream gzip = new GzipCompressorOutputStream(out, parameters)) {
      gzip.write(frames("a"));
    }
    byte[] commented = out.toByteArray();
    byte[] named =
        join(
            Arrays.copyOf(commented, 10),
            "name\0".getBytes(UTF_8),
            Arrays.copyOfRange(commented, 10, commented.length));
    named[3] |= 8;

    assertThat(new TestFile(named).readAll(FAIL)).containsExactly("a");
  }

  @ParameterizedTest
  @ValueSource(ints = {0x8b1f, 0x088b1f, 0x9c78, 0x0178, 0x685a42})
  void aPlainFileMayBeginWithAnyMagicNumber(int firstLength) throws IOException {
    byte[] plain = frames("x".repeat(firstLength), "y");
    assertThat(new TestFile("misnamed.gz", plain).readAll(FAIL)).hasSize(2);
  }

  @Test
  void saysWhatACompressedForeignFileHolds() throws IOException {
    TestFile file =
        new TestFile(compress(Compression.GZIP, "id,label\n1,0\n2,1\n".getBytes(UTF_8)));
    assertThatThrownBy(() -> file.readAll(FAIL))
        .hasMessageContainingAll("not a TFRecord file", "gzip", "text");
  }

  @ParameterizedTest
  @EnumSource
  void aStorageErrorIsNeverDroppedAsDamage(Compression compression) throws IOException {
    TestFile file = file(compression, compress(compression, frames(randomRecords(4, 100, 500))));
    file.failFrom = 10_000;

    assertThatThrownBy(() -> file.readAll(DROP))
        .isInstanceOf(IOException.class)
        .hasMessage("connection reset");
  }
}
