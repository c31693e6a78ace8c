package io.tensorlane.deserializer.framing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** A file in memory, read through the real framing code. Records are shown as Latin-1 text. */
final class TestFile implements FileBytes {
  static final FramingRules FAIL = new FramingRules(true, 512 << 20, false);
  static final FramingRules DROP = new FramingRules(true, 512 << 20, true);

  final List<String> drops = new ArrayList<>();
  long bytesRead;
  long failFrom = Long.MAX_VALUE;
  int maxReadBytes = Integer.MAX_VALUE;

  private final String name;
  private final byte[] content;

  TestFile(byte[] content) {
    this("data.tfrecord", content);
  }

  TestFile(String name, byte[] content) {
    this.name = name;
    this.content = content;
  }

  /** Frames as the format's description says, with none of the project's code. */
  static byte[] frames(List<String> records) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (String record : records) {
      out.writeBytes(header(record.length()));
      out.writeBytes(withCrc(record.getBytes(ISO_8859_1)));
    }
    return out.toByteArray();
  }

  static byte[] frames(String... records) {
    return frames(List.of(records));
  }

  static byte[] header(long length) {
    return withCrc(ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(length).array());
  }

  static byte[] join(byte[]... parts) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Stream.of(parts).forEach(out::writeBytes);
    return out.toByteArray();
  }

  static List<String> randomRecords(long seed, int count, int maxLength) {
    Random random = new Random(seed);
    List<String> records = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      byte[] bytes = new byte[random.nextInt(maxLength + 1)];
      random.nextBytes(bytes);
      records.add(new String(bytes, ISO_8859_1));
    }
    return records;
  }

  List<String> readAll(FramingRules rules) throws IOException {
    return readInSplits(rules, Math.max(1, content.length));
  }

  List<String> readInSplits(FramingRules rules, int splitBytes) throws IOException {
    drops.clear();
    List<String> records = new ArrayList<>();
    RecordFiles files = new RecordFiles(rules, fault -> drops.add(fault.getMessage()));
    for (long start = 0; start < Math.max(1, length()); start += splitBytes) {
      try (RecordReader reader = files.open(this, start, Math.min(start + splitBytes, length()))) {
        while (reader.next()) {
          records.add(new String(reader.bytes(), reader.offset(), reader.length(), ISO_8859_1));
        }
      }
    }
    return records;
  }

  @Override
  public String path() {
    return "/data/" + name;
  }

  @Override
  public long length() {
    return content.length;
  }

  @Override
  public int read(long position, byte[] target, int offset, int length) throws IOException {
    if (position >= failFrom) {
      throw new IOException("connection reset");
    }
    int count =
        (int)
            Math.min(Math.min(length, maxReadBytes), Math.min(content.length, failFrom) - position);
    System.arraycopy(content, (int) position, target, offset, count);
    bytesRead += count;
    return count;
  }

  @Override
  public void close() {}

  private static byte[] withCrc(byte[] data) {
    CRC32C crc = new CRC32C();
    crc.update(data);
    int value = (int) crc.getValue();
    int masked = ((value >>> 15) | (value << 17)) + 0xa282ead8;
    return ByteBuffer.allocate(data.length + 4)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(data)
        .putInt(masked)
        .array();
  }
}
