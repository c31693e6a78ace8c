package io.tensorlane.deserializer.compression;

import io.tensorlane.deserializer.memory.LargeArrays;
import java.io.IOException;
import java.nio.ByteBuffer;
import net.jpountz.lz4.LZ4Factory;
import org.xerial.snappy.Snappy;

/** Decompresses one raw block, allocating no more than the block could really hold. */
@FunctionalInterface
interface Block {
  /** Snappy's longest copy, 64 bytes, takes 3 bytes. */
  int MAX_SNAPPY_RATIO = 22;

  int MAX_LZ4_RATIO = 255;

  ByteBuffer decompress(byte[] block, int maxBytes) throws IOException;

  static long maxCompressedBytes(long uncompressed) {
    return 32 + uncompressed + uncompressed / 6;
  }

  static ByteBuffer snappy(byte[] block, int maxBytes) throws IOException {
    if (!Snappy.isValidCompressedBuffer(block)
        || Integer.toUnsignedLong(Snappy.uncompressedLength(block)) > maxBytes) {
      throw new IOException("a block is not valid snappy data");
    }
    byte[] content = LargeArrays.allocate(Snappy.uncompressedLength(block));
    return ByteBuffer.wrap(content, 0, Snappy.uncompress(block, 0, block.length, content, 0));
  }

  static ByteBuffer lz4(byte[] block, int maxBytes) {
    byte[] content =
        LargeArrays.allocate((int) Math.min(maxBytes, (long) block.length * MAX_LZ4_RATIO));
    return ByteBuffer.wrap(
        content, 0, LZ4Factory.safeInstance().safeDecompressor().decompress(block, content));
  }
}
