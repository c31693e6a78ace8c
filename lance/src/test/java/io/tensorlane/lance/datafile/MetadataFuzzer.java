package io.tensorlane.lance.datafile;

import static io.tensorlane.lance.testing.Columns.int64;
import static io.tensorlane.lance.testing.Columns.list;
import static io.tensorlane.lance.testing.Columns.struct;
import static io.tensorlane.lance.testing.Columns.text;
import static io.tensorlane.lance.testing.Columns.vector;
import static io.tensorlane.lance.testing.Columns.withMetadata;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.google.protobuf.ByteString;
import io.tensorlane.format.MalformedDataException;
import io.tensorlane.lance.testing.MemoryFile;
import io.tensorlane.lance.testing.Rows;
import io.tensorlane.lance.testing.Table;
import io.tensorlane.lance.workaround.DamagedMetadata;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.MethodSource;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;

/**
 * Damage to real data files and their checksums. The input describes the damage, because chance
 * alone would never get past a footer.
 */
class MetadataFuzzer {
  private static final List<Sample> SAMPLES = new ArrayList<>();

  private record Sample(DataFile file, ByteString data) {}

  /** Between them they have each layout of a page that the connector looks into. */
  @BeforeAll
  static void write(@TempDir Path folder) throws IOException {
    Rows rows =
        Rows.of(
            List.of(
                int64("id"),
                text("kind"),
                text("none"),
                vector("emb", 2),
                struct("sparse", list("ids", int64("item"))),
                struct(
                    "wide",
                    list(
                        "texts",
                        withMetadata(
                            text("item"), "lance-encoding:structural-encoding", "fullzip")))),
            120,
            id ->
                Arrays.asList(
                    id,
                    "kind" + id % 2,
                    null,
                    List.of(id, id),
                    id % 5 == 0 ? null : Map.of("ids", Collections.nCopies(id % 3, id)),
                    id % 7 == 0 ? null : Map.of("texts", Collections.nCopies(id % 3, "t" + id))));
    for (FormatVersion format : FormatVersion.values()) {
      Table table = new Table(folder.resolve(format.name()).toString());
      List<FragmentMetadata> written = table.write(rows, Integer.MAX_VALUE, format.toString());
      SAMPLES.add(
          new Sample(
              written.get(0).getFiles().get(0),
              ByteString.copyFrom(Files.readAllBytes(table.dataFile(written.get(0))))));
    }
  }

  static Stream<byte[]> seeds() {
    Random random = new Random(1);
    return IntStream.range(0, 200)
        .mapToObj(
            seed -> {
              byte[] input = new byte[1 + 3 * (seed % 5)];
              random.nextBytes(input);
              return input;
            });
  }

  @MethodSource("seeds")
  @FuzzTest(maxDuration = "10m")
  void aFileIsAcceptedOrRefusedWithATypedError(byte[] input) throws IOException {
    Sample sample = SAMPLES.get(input.length == 0 ? 0 : (input[0] & 0xff) % SAMPLES.size());
    byte[] data = damaged(sample.data, input);
    boolean whole = ByteString.copyFrom(data).equals(sample.data);
    assertThat(
            passes(
                    () ->
                        DamagedMetadata.check(new MemoryFile(data), sample.file)
                            .sizeOf(sample.file, id -> true))
                || !whole)
        .isTrue();
    Checksum recorded = Checksum.of(new MemoryFile(sample.data.toByteArray()), data.length / 2);
    assertThat(passes(() -> Checksum.parse(recorded.toBytes()).verify(new MemoryFile(data))))
        .isEqualTo(whole);
    byte[] checksum = damaged(ByteString.copyFrom(recorded.toBytes()), input);
    assertThat(passes(() -> Checksum.parse(checksum)))
        .isEqualTo(Arrays.equals(checksum, recorded.toBytes()));
  }

  /** After the first byte of the input, each three are a distance from the end and a new byte. */
  private static byte[] damaged(ByteString sound, byte[] input) {
    byte[] bytes = sound.toByteArray();
    for (int at = 1; at + 3 <= input.length; at += 3) {
      int fromEnd = ByteBuffer.wrap(input).getChar(at) % bytes.length;
      bytes[bytes.length - 1 - fromEnd] = input[at + 2];
    }
    return bytes;
  }

  private interface Check {
    void run() throws IOException;
  }

  private static boolean passes(Check check) throws IOException {
    try {
      check.run();
      return true;
    } catch (MalformedDataException refused) {
      return false;
    }
  }
}
