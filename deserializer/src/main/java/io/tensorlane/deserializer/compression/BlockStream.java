package io.tensorlane.deserializer.compression;

import io.tensorlane.deserializer.memory.LargeArrays;
import io.tensorlane.format.tfrecord.Frame;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/**
 * Reads compressed blocks that each follow a big-endian length. Hadoop's own reader of this framing
 * takes a cut file for a whole one, and allocates whatever a length says.
 */
final class BlockStream extends BulkInputStream {
  enum Framing {
    /** Only the blocks. */
    TENSORFLOW,
    /** Groups of blocks, each group after its uncompressed length. */
    HADOOP
  }

  private static final int USUAL_BLOCK_BYTES = 512 << 10;

  private final DataInputStream in;
  private final Block codec;
  private final Framing framing;
  private ByteBuffer content = ByteBuffer.allocate(0);
  private int leftInGroup;

  BlockStream(InputStream in, Block codec, Framing framing) {
    this.in = new DataInputStream(new BufferedInputStream(in));
    this.codec = codec;
    this.framing = framing;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    while (!content.hasRemaining()) {
      if (leftInGroup > 0) {
        leftInGroup -= readBlock(leftInGroup);
      } else if (atEnd()) {
        return -1;
      } else if (framing == Framing.HADOOP) {
        leftInGroup = readLength();
      } else {
        readBlock(Frame.MAX_DATA_BYTES);
      }
    }
    int count = Math.min(length, content.remaining());
    content.get(target, offset, count);
    return count;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private int readBlock(int maxBytes) throws IOException {
    int length = readLength();
    if (length > Block.maxCompressedBytes(maxBytes)) {
      throw new IOException("a block is longer than its content could be");
    }
    content = codec.decompress(readFully(length), maxBytes);
    return content.remaining();
  }

  /** Grows with the bytes that arrive, so a forged length allocates little. */
  private byte[] readFully(int length) throws IOException {
    byte[] block = new byte[0];
    while (block.length < length) {
      int filled = block.length;
      block =
          LargeArrays.copy(
              block, 0, filled, (int) Math.min(length, Math.max(USUAL_BLOCK_BYTES, 2L * filled)));
      in.readFully(block, filled, block.length - filled);
    }
    return block;
  }

  private int readLength() throws IOException {
    int length = in.readInt();
    if (length < 0) {
      throw new IOException("a block's length is negative");
    }
    return length;
  }

  private boolean atEnd() throws IOException {
    in.mark(1);
    boolean ended = in.read() < 0;
    in.reset();
    return ended;
  }
}
