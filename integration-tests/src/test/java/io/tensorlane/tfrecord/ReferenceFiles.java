package io.tensorlane.tfrecord;

import com.google.protobuf.MessageLite;
import com.google.protobuf.TextFormat;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.tensorflow.proto.Example;
import org.tensorflow.proto.Feature;

/** Writes TFRecord files with TensorFlow's generated classes, and none of the project's code. */
final class ReferenceFiles {
  private ReferenceFiles() {}

  /** Takes entries such as {@code id: int64_list { value: 1 }}. */
  static Example example(String... features) {
    Example.Builder example = Example.newBuilder();
    for (String feature : features) {
      String[] nameAndValue = feature.split(":", 2);
      try {
        example
            .getFeaturesBuilder()
            .putFeature(nameAndValue[0], TextFormat.parse(nameAndValue[1], Feature.class));
      } catch (TextFormat.ParseException e) {
        throw new IllegalArgumentException(e);
      }
    }
    return example.build();
  }

  /** Its frame is 31 bytes long for an id below 128. */
  static Example withId(long id) {
    return example("id: int64_list { value: " + id + " }");
  }

  static byte[] frames(MessageLite... records) {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    for (MessageLite record : records) {
      appendChecked(
          file,
          ByteBuffer.allocate(8).putLong(Long.reverseBytes(record.getSerializedSize())).array());
      appendChecked(file, record.toByteArray());
    }
    return file.toByteArray();
  }

  static byte[] framesWithIds(int count) {
    return frames(
        IntStream.range(0, count).mapToObj(ReferenceFiles::withId).toArray(Example[]::new));
  }

  private static void appendChecked(ByteArrayOutputStream file, byte[] bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    int masked = Integer.rotateLeft((int) crc.getValue(), 17) - 0x5d7d1528;
    file.writeBytes(bytes);
    file.writeBytes(ByteBuffer.allocate(4).putInt(Integer.reverseBytes(masked)).array());
  }
}
