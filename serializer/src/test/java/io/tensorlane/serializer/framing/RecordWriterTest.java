package io.tensorlane.serializer.framing;

import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.format.tfrecord.Frame;
import io.tensorlane.format.tfrecord.LittleEndian;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecordWriterTest {
  @Test
  void writesTensorFlowsEmptyRecord() throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (RecordWriter writer = new RecordWriter(file)) {
      writer.write(new byte[0], 0, 0);
    }
    assertThat(HexFormat.of().formatHex(file.toByteArray()))
        .isEqualTo("000000000000000029039807d8ea82a2");
  }

  @Test
  void framesStayWholeAcrossTheEdgesOfItsBuffer() throws IOException {
    byte[] data = new byte[600_000];
    new Random(1).nextBytes(data);
    int[] lengths =
        IntStream.range(0, 200_000).map(i -> i % 50_000 == 7 ? data.length - 3 : i % 23).toArray();
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (RecordWriter writer = new RecordWriter(file)) {
      for (int length : lengths) {
        writer.write(data, 3, length);
      }
    }

    byte[] bytes = file.toByteArray();
    int at = 0;
    for (int length : lengths) {
      assertThat(Frame.isHeader(bytes, at)).isTrue();
      assertThat(Frame.dataLength(bytes, at)).isEqualTo(length);
      assertThat(Arrays.mismatch(bytes, at + 12, at + 12 + length, data, 3, 3 + length))
          .isEqualTo(-1);
      assertThat(LittleEndian.getInt(bytes, at + 12 + length))
          .isEqualTo(Frame.maskedCrc(data, 3, length));
      at += length + 16;
    }
    assertThat(at).isEqualTo(bytes.length);
  }
}
