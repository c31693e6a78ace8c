package io.tensorlane.deserializer.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tensorlane.format.tfrecord.LittleEndian;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/** Checks bytes for UTF-8 without building a string. */
final class Utf8 {
  private final CharsetDecoder decoder = UTF_8.newDecoder();
  private final CharBuffer discarded = CharBuffer.allocate(1024);

  boolean isValid(byte[] bytes, int start, int end) {
    for (int at = start; at < end; at += Long.BYTES) {
      if ((LittleEndian.getLong(bytes, at) & Wire.lowBytes(end - at) & Wire.HIGH_BITS) != 0) {
        return decodes(ByteBuffer.wrap(bytes, at, end - at));
      }
    }
    return true;
  }

  void requireValidKey(byte[] bytes, int start, int end) {
    if (!isValid(bytes, start, end)) {
      throw Wire.malformed("a feature's name is not UTF-8");
    }
  }

  private boolean decodes(ByteBuffer bytes) {
    decoder.reset();
    CoderResult result;
    do {
      result = decoder.decode(bytes, discarded.clear(), true);
    } while (result.isOverflow());
    return !result.isError();
  }
}
