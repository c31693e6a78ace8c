package io.tensorlane.deserializer.compression;

import java.io.IOException;
import net.jpountz.lz4.LZ4Factory;
import org.xerial.snappy.Snappy;

/** Decompresses one raw block, allocating no more than the block could really hold. */
@FunctionalInterface
interface Block {
  /** Snappy's longest copy, 64 bytes, takes 3 bytes. */
  int MAX_SNAPPY_RATIO = 22;

  int MAX_LZ4_RATIO = 255;

  byte[] decompress(byte[] block, int maxBytes) throws IOException;

  static long maxCompressedBytes(long uncompressed) {
    return 32 + uncompressed + uncompressed / 6;
  }

  static byte[] snappy(byte[] block, int maxBytes) throws IOException {
    if (!Snappy.isValidCompressedBuffer(block)
        || Integer.toUnsignedLong(Snappy.uncompressedLength(block)) > maxBytes) {
      throw new IOException("a block is not valid snappy data");
    }
    return Snappy.uncompress(block);
  }

  static byte[] lz4(byte[] block, int maxBytes) {
    int room = (int) Math.min(maxBytes, (long) block.length * MAX_LZ4_RATIO);
    return LZ4Factory.safeInstance().safeDecompressor().decompress(block, room);
  }
}
