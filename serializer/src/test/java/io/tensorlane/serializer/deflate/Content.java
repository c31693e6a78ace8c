package io.tensorlane.serializer.deflate;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;

/** Kinds of data that take different paths through the encoder. */
enum Content {
  NOISE,
  ZEROS,
  /** Noise that repeats, at times at the very edge of the window. */
  PERIODIC,
  /**
   * Each byte value is about half as frequent as the last, so codes reach their greatest length.
   */
  SKEWED,
  FEATURES,
  /** It repeats in threes of bytes, which only zlib finds. */
  CONSECUTIVE_IDS,
  /** Literals between copies of every length and distance. */
  COPIES;

  byte[] generate(Random random, int size) {
    byte[] bytes = new byte[size];
    random.nextBytes(bytes);
    switch (this) {
      case NOISE -> {}
      case ZEROS -> Arrays.fill(bytes, (byte) 0);
      case PERIODIC -> {
        int period = random.nextBoolean() ? 32_767 + random.nextInt(3) : 1 + random.nextInt(20_000);
        for (int at = period; at < size; at++) {
          bytes[at] = bytes[at - period];
        }
      }
      case SKEWED -> {
        for (int at = 0; at < size; at += 2) {
          bytes[at] = (byte) Long.numberOfTrailingZeros(random.nextLong());
        }
      }
      case FEATURES -> {
        StringBuilder text = new StringBuilder();
        for (int feature = 0; text.length() < size; feature++) {
          text.append("\n\n\nfeature_").append(feature % 40).append("\n\t\n");
          text.append(Integer.toHexString(random.nextInt()));
        }
        return Arrays.copyOf(text.toString().getBytes(US_ASCII), size);
      }
      case CONSECUTIVE_IDS -> {
        ByteBuffer ids = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        for (int id = random.nextInt(); ids.remaining() >= Integer.BYTES; id++) {
          ids.putInt(id);
        }
      }
      case COPIES -> {
        for (int at = 1; at < size; at += random.nextInt(4)) {
          int distance = 1 + random.nextInt(Math.min(at, 2 << random.nextInt(16)));
          for (int end = Math.min(size, at + random.nextInt(300)); at < end; at++) {
            bytes[at] = bytes[at - distance];
          }
        }
      }
    }
    return bytes;
  }
}
