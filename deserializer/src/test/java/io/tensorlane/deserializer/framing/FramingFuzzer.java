package io.tensorlane.deserializer.framing;

import static io.tensorlane.deserializer.framing.TestFile.DROP;
import static io.tensorlane.deserializer.framing.TestFile.FAIL;
import static io.tensorlane.deserializer.framing.TestFile.frames;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.code_intelligence.jazzer.junit.FuzzTest;
import io.tensorlane.deserializer.compression.CompressionSniffer;
import io.tensorlane.format.DataException;
import io.tensorlane.format.tfrecord.Compression;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Files of sound, nested, forged and cut frames, against a plain reading of the format. The input
 * describes the pieces, because chance alone would never hit a checksum.
 */
class FramingFuzzer {
  private static final int MAX_PIECES = 12;
  private static final int MAX_DEPTH = 2;

  @FuzzTest(maxDuration = "10m")
  void givesTheSoundRecordsOrATypedError(FuzzedDataProvider input) throws IOException {
    int splits = input.consumeInt(2, 7);
    int maxReadBytes = input.consumeInt(1, 1 << 16);
    byte[] bytes = pieces(input, 0);
    if (CompressionSniffer.sniff(bytes, "").orElse(Compression.NONE) != Compression.NONE) {
      return;
    }
    TestFile file = new TestFile(bytes);
    file.maxReadBytes = Math.max(maxReadBytes, bytes.length / 1000);
    List<String> sound = soundPrefix(bytes);
    boolean whole = frames(sound).length == bytes.length;

    for (int splitBytes : new int[] {bytes.length + 1, bytes.length / splits + 1}) {
      for (FramingRules rules : List.of(FAIL, DROP)) {
        try {
          List<String> read = file.readInSplits(rules, splitBytes);
          if (whole) {
            assertThat(read.equals(sound) && file.drops.isEmpty()).isTrue();
          } else {
            assertThat(rules).as("damage is an error").isEqualTo(DROP);
            assertThat(file.drops).isNotEmpty();
            assertThat(read.subList(0, sound.size()).equals(sound)).isTrue();
            assertInOrderWithin(bytes, read);
          }
        } catch (DataException e) {
          boolean misled = splitBytes < bytes.length && e.getMessage().contains("splittable=false");
          boolean foreign = sound.isEmpty() && e.getMessage().contains("not a TFRecord file");
          assertThat(misled || (!whole && (rules.equals(FAIL) || foreign)))
              .as(e.getMessage())
              .isTrue();
        }
      }
    }
  }

  private static byte[] pieces(FuzzedDataProvider input, int depth) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (int left = input.consumeInt(0, MAX_PIECES);
        left > 0 && input.remainingBytes() > 0;
        left--) {
      out.writeBytes(piece(input, depth));
    }
    return out.toByteArray();
  }

  private static byte[] piece(FuzzedDataProvider input, int depth) {
    int kind = input.consumeInt(0, 255);
    // Rare, because it is slow: a record around the length of a split's chain.
    if (kind == 255 && depth == 0 && input.consumeInt(0, 255) == 77) {
      return frames("x".repeat(SplitSearch.CHAIN_BYTES - input.consumeInt(0, 200)));
    }
    byte[] content =
        kind % 16 < 5 && depth < MAX_DEPTH
            ? pieces(input, depth + 1)
            : input.consumeBytes(input.consumeInt(0, 40));
    byte[] frame = frames(new String(content, ISO_8859_1));
    return switch (kind / 16) {
      case 0 -> content;
      case 1 ->
          TestFile.header(input.consumeBoolean() ? input.consumeLong() : input.consumeInt(0, 300));
      case 2 -> Arrays.copyOf(frame, input.consumeInt(0, frame.length));
      case 3 -> {
        frame[input.consumeInt(0, frame.length - 1)] ^= input.consumeByte();
        yield frame;
      }
      default -> frame;
    };
  }

  /** The records up to the first whose frame is not just what a writer would make. */
  private static List<String> soundPrefix(byte[] bytes) {
    List<String> records = new ArrayList<>();
    for (int at = 0; at + 16 <= bytes.length; ) {
      long length = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getLong(at);
      if (length < 0 || length > bytes.length - at - 16) {
        break;
      }
      String record = new String(bytes, at + 12, (int) length, ISO_8859_1);
      byte[] frame = frames(record);
      if (!Arrays.equals(frame, 0, frame.length, bytes, at, at + frame.length)) {
        break;
      }
      records.add(record);
      at += frame.length;
    }
    return records;
  }

  /** No record is invented, and no byte is used twice. */
  private static void assertInOrderWithin(byte[] bytes, List<String> records) {
    String file = new String(bytes, ISO_8859_1);
    int at = 0;
    for (String record : records) {
      String frame = new String(frames(record), ISO_8859_1);
      at = file.indexOf(frame, at);
      assertThat(at).isNotNegative();
      at += frame.length();
    }
  }
}
