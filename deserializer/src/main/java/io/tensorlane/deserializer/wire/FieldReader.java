package io.tensorlane.deserializer.wire;

/**
 * Walks the fields of one message by the full rules of protobuf. The fast paths fall back on it.
 */
final class FieldReader {
  static final int VARINT = 0;
  static final int FIXED32 = 5;

  private static final int FIXED64 = 1;
  private static final int LENGTH_DELIMITED = 2;
  private static final int START_GROUP = 3;
  private static final int END_GROUP = 4;
  private static final int MAX_GROUP_DEPTH = 100;
  private static final int MAX_VARINT_BITS = 70;

  private final byte[] bytes;
  private final int limit;
  private int position;
  private int tag;
  private int contentStart;

  FieldReader(byte[] bytes, int start, int end) {
    this.bytes = bytes;
    this.position = start;
    this.limit = end;
  }

  /** Moves past the next field, whose content then lies between {@link #start} and {@link #end}. */
  boolean next() {
    if (position >= limit) {
      return false;
    }
    tag = (int) readVarint();
    skipContent(tag, 0);
    return true;
  }

  int tag() {
    return tag;
  }

  int start() {
    return contentStart;
  }

  int end() {
    return position;
  }

  /** The current field as a message. */
  FieldReader content() {
    return new FieldReader(bytes, contentStart, position);
  }

  long readVarint() {
    long value = 0;
    for (int shift = 0; shift < MAX_VARINT_BITS; shift += 7) {
      if (position >= limit) {
        throw Wire.malformed("a number is cut short");
      }
      byte next = bytes[position++];
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw Wire.malformed("a number is longer than 10 bytes");
  }

  private void skipContent(int fieldTag, int depth) {
    if (fieldTag >>> 3 == 0) {
      throw Wire.malformed("a field has the number 0");
    }
    contentStart = position;
    switch (fieldTag & 7) {
      case VARINT -> readVarint();
      case FIXED64 -> skip(Long.BYTES);
      case FIXED32 -> skip(Integer.BYTES);
      case LENGTH_DELIMITED -> skip(readVarint());
      case START_GROUP -> skipGroup(fieldTag - START_GROUP + END_GROUP, depth + 1);
      default -> throw Wire.malformed("a field has the wire type " + (fieldTag & 7));
    }
  }

  private void skip(long length) {
    if (length < 0 || length > limit - position) {
      throw Wire.malformed("a field is longer than the message that holds it");
    }
    contentStart = position;
    position += (int) length;
  }

  private void skipGroup(int endTag, int depth) {
    if (depth > MAX_GROUP_DEPTH) {
      throw Wire.malformed("groups are nested more than " + MAX_GROUP_DEPTH + " deep");
    }
    for (int inner = (int) readVarint(); inner != endTag; inner = (int) readVarint()) {
      skipContent(inner, depth);
    }
  }
}
