package io.tensorlane.deserializer.wire;

import io.tensorlane.format.Utf8Decoder;
import io.tensorlane.format.tfrecord.LittleEndian;
import java.nio.ByteBuffer;

/** Checks bytes for UTF-8 without building a string. */
final class Utf8 {
  private final Utf8Decoder decoder = new Utf8Decoder();

  boolean isValid(byte[] bytes, int start, int end) {
    for (int at = start; at < end; at += Long.BYTES) {
      if ((LittleEndian.getLong(bytes, at) & Wire.lowBytes(end - at) & Wire.HIGH_BITS) != 0) {
        return decoder.accepts(ByteBuffer.wrap(bytes, at, end - at));
      }
    }
    return true;
  }

  void requireValidKey(byte[] bytes, int start, int end) {
    if (!isValid(bytes, start, end)) {
      throw Wire.malformed("a feature's name is not UTF-8");
    }
  }
}
