package io.tensorlane.deserializer.framing;

import static io.tensorlane.deserializer.framing.TestFile.header;
import static io.tensorlane.deserializer.framing.TestFile.join;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tensorlane.deserializer.inference.BytesAs;
import io.tensorlane.deserializer.inference.RecordSurveyor;
import io.tensorlane.format.DataException;
import io.tensorlane.format.tfrecord.Compression;
import io.tensorlane.format.tfrecord.RecordType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collections;

/** Reads small files that are made to exhaust a reader, and prints how each was refused. */
public final class HostileFiles {
  private HostileFiles() {}

  public static void main(String[] args) throws IOException {
    read("forged length", new TestFile(join(header(500 << 20), new byte[100])));
    read("huge length", new TestFile(join(header(1L << 40), new byte[100])));
    read("gzip of zeros", bomb(Compression.GZIP, new byte[0]));
    read("gzip of a huge record", bomb(Compression.GZIP, header(8L << 30)));
    read("gzip of a large record", bomb(Compression.GZIP, header(500 << 20)));
    read("zstd of a large record", bomb(Compression.ZSTD, header(500 << 20)));
    read(
        "forged lz4 block",
        Compressed.file(
            Compression.HADOOP_LZ4,
            ByteBuffer.allocate(8 + (8 << 20)).putInt(2_000_000_000).putInt(8 << 20).array()));
    read(
        "nested groups",
        new TestFile(TestFile.frames(String.valueOf((char) (5 << 3 | 3)).repeat(20_000_000))));
  }

  /** Ten gigabytes of zeros follow the head. */
  private static TestFile bomb(Compression compression, byte[] head) throws IOException {
    byte[] member = Compressed.compress(compression, new byte[10 << 20]);
    return new TestFile(
        join(
            Compressed.compress(compression, head),
            join(Collections.nCopies(1024, member).toArray(byte[][]::new))));
  }

  private static void read(String name, TestFile file) throws IOException {
    long start = System.nanoTime();
    try {
      RecordSurveyor surveyor = new RecordSurveyor(RecordType.SEQUENCE_EXAMPLE, BytesAs.AUTO);
      for (String record : file.readAll(TestFile.FAIL)) {
        surveyor.survey(record.getBytes(ISO_8859_1), 0, record.length(), name, 0);
      }
    } catch (DataException e) {
      System.out.printf(
          "%s, after %d ms: %s%n", name, (System.nanoTime() - start) / 1_000_000, e.getMessage());
    }
  }
}
