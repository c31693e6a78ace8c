package io.tensorlane.serializer.deflate;

import java.nio.ByteBuffer;

/** Our own encoder, which tries a few likely matches where zlib tries over a hundred. */
final class FastEncoder implements Encoder {
  private final BitBuffer bits = new BitBuffer();
  private final MatchFinder finder = new MatchFinder();
  private final BlockWriter blocks = new BlockWriter(bits);

  /** Learns the bytes before {@code start}, which another encoder has compressed. */
  void catchUp(byte[] bytes, int start) {
    finder.remember(bytes, Math.max(0, start - Matches.MAX_DISTANCE), start);
  }

  @Override
  public ByteBuffer encode(byte[] bytes, int start, int end, boolean last) {
    int at = start;
    do {
      int blockEnd = finder.findBlock(bytes, at, end);
      blocks.write(bytes, at, blockEnd, finder.matches(), last && blockEnd == end);
      at = blockEnd;
    } while (at < end);
    blocks.align(last);
    return bits.take();
  }
}
