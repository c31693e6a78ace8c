package io.tensorlane.deserializer.compression;

import io.tensorlane.format.tfrecord.Compression;
import io.tensorlane.format.tfrecord.Frame;
import io.tensorlane.format.tfrecord.LittleEndian;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** Finds a file's compression from its first bytes, since names are no guide. */
public final class CompressionSniffer {
  private static final int ZSTD_MAGIC = 0xfd2fb528;
  private static final int ZSTD_SKIPPABLE_MAGIC = 0x184d2a50;
  private static final byte[] GZIP_MAGIC = {0x1f, (byte) 0x8b, 0x08};
  private static final byte[] BZIP2_MAGIC = {'B', 'Z', 'h'};

  private CompressionSniffer() {}

  /** Empty if this is neither a TFRecord file nor one of the known compressions. */
  public static Optional<Compression> sniff(byte[] head, String fileName) {
    // The header goes first: a plain file's first length can look like any magic number.
    if (head.length == 0 || (head.length >= Frame.HEADER_BYTES && Frame.isHeader(head, 0))) {
      return Optional.of(Compression.NONE);
    } else if (startsWith(head, GZIP_MAGIC)) {
      return Optional.of(Compression.GZIP);
    } else if (isZstd(head)) {
      return Optional.of(Compression.ZSTD);
    } else if (startsWith(head, BZIP2_MAGIC)) {
      return Optional.of(Compression.BZIP2);
    } else if (isZlib(head)) {
      return Optional.of(Compression.ZLIB);
    } else if (isTensorFlowSnappy(head)) {
      return Optional.of(Compression.TENSORFLOW_SNAPPY);
    } else if (fileName.endsWith(".snappy")) {
      return Optional.of(Compression.HADOOP_SNAPPY);
    } else if (fileName.endsWith(".lz4") && head[0] != 0x04) {
      // 0x04 begins the LZ4 frame format, which is not Hadoop's.
      return Optional.of(Compression.HADOOP_LZ4);
    }
    return Optional.empty();
  }

  private static boolean startsWith(byte[] head, byte[] magic) {
    return head.length >= magic.length
        && Arrays.equals(head, 0, magic.length, magic, 0, magic.length);
  }

  private static boolean isZstd(byte[] head) {
    int magic = head.length < Integer.BYTES ? 0 : LittleEndian.getInt(head, 0);
    return magic == ZSTD_MAGIC || (magic & ~0xf) == ZSTD_SKIPPABLE_MAGIC;
  }

  /** Two bytes of magic also begin some texts and damaged plain files, so this tries inflating. */
  private static boolean isZlib(byte[] head) {
    Inflater inflater = new Inflater();
    try {
      inflater.setInput(head);
      int inflated = inflater.inflate(new byte[Frame.HEADER_BYTES]);
      boolean usualHeader = head[0] == 0x78;
      return head.length >= 2
          && !inflater.needsDictionary()
          && (usualHeader || inflater.finished() || inflated == Frame.HEADER_BYTES);
    } catch (DataFormatException notZlib) {
      return false;
    } finally {
      inflater.end();
    }
  }

  /**
   * There is no magic, but a block's length must suit the uncompressed length that follows it, and
   * its first element must be a literal. In Hadoop's framing a zero stands in that length's place.
   */
  private static boolean isTensorFlowSnappy(byte[] head) {
    long uncompressed = 0;
    int at = Integer.BYTES;
    for (int shift = 0; shift < 35 && at + 1 < head.length; shift += 7) {
      byte next = head[at++];
      uncompressed |= (next & 0x7fL) << shift;
      if (next >= 0) {
        long compressed = ByteBuffer.wrap(head).getInt();
        return uncompressed > 0
            && (head[at] & 3) == 0
            && compressed <= Block.maxCompressedBytes(uncompressed)
            && compressed * Block.MAX_SNAPPY_RATIO >= uncompressed;
      }
    }
    return false;
  }
}
