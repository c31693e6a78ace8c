package io.tensorlane.serializer.deflate;

import java.nio.ByteBuffer;

/**
 * Compresses a piece of a stream into blocks that end at a whole byte, so encoders can take turns.
 */
interface Encoder {
  /**
   * The result is valid until the next call.
   *
   * @param bytes before {@code start} they are the stream's previous bytes, to which matches may
   *     refer, and they extend {@link MatchFinder#PADDING} past {@code end}
   * @param last whether the stream ends with this piece
   */
  ByteBuffer encode(byte[] bytes, int start, int end, boolean last);
}
