package io.tensorlane.connector.lance.pages;

/** The messages that say how values or levels are stored, from format 2.1 on. */
final class Encodings {
  // An encoding holds one of these.
  static final int FLAT = 1;
  static final int VARIABLE = 2;
  static final int PACKED = 4;
  static final int PACKED_INLINE = 5;
  static final int FSST = 6;
  static final int RUNS = 8;
  static final int GENERAL = 10;
  static final int VECTOR = 11;

  private static final int ZSTD = 2;

  private Encodings() {}

  static Proto flat(long bits) {
    return Proto.EMPTY.with(FLAT, Proto.EMPTY.with(1, bits));
  }

  static Proto variable(int offsetBits) {
    return Proto.EMPTY.with(VARIABLE, Proto.EMPTY.with(1, flat(offsetBits)));
  }

  static Proto vector(int length, Proto elements) {
    return Proto.EMPTY.with(VECTOR, Proto.EMPTY.with(1, length).with(2, elements));
  }

  /** Numbers of 16 bits, packed into fewer. */
  static Proto packed(int bits) {
    return Proto.EMPTY.with(PACKED, Proto.EMPTY.with(1, Short.SIZE).with(3, flat(bits)));
  }

  static int packedBits(Proto encoding) {
    return (int) encoding.message(PACKED).message(3).message(FLAT).number(1);
  }

  /** Each value then begins with its length before compression, in 8 bytes. */
  static boolean isZstd(Proto encoding) {
    return encoding.message(GENERAL).message(1).number(1) == ZSTD;
  }
}
