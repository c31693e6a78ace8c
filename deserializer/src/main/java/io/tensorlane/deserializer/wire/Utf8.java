package io.tensorlane.deserializer.wire;

import io.tensorlane.format.Utf8Decoder;
import io.tensorlane.format.tfrecord.LittleEndian;
import java.nio.ByteBuffer;

/** Checks bytes for UTF-8 without building a string. */
final class Utf8 {
  private final Utf8Decoder decoder = new Utf8Decoder();

  /** Where the first word with a byte outside ASCII begins, or else at least {@code end}. */
  static int asciiWordsEnd(byte[] bytes, int start, int end) {
    int at = start;
    while (at < end
        && (LittleEndian.getLong(bytes, at) & Wire.lowBytes(end - at) & Wire.HIGH_BITS) == 0) {
      at += Long.BYTES;
    }
    return at;
  }

  boolean isValid(byte[] bytes, int start, int end) {
    int at = asciiWordsEnd(bytes, start, end);
    return at >= end || decoder.accepts(ByteBuffer.wrap(bytes, at, end - at));
  }

  void requireValidKey(byte[] bytes, int start, int end) {
    if (!isValid(bytes, start, end)) {
      throw Wire.malformed("a feature's name is not UTF-8");
    }
  }
}
