package io.tensorlane.deserializer.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Random SequenceExamples, in encodings that are legal but that TensorFlow's writer never makes.
 */
final class WireVariants {
  /** A name's first letter is its kind. A name that ends in 1 never has more than one value. */
  static final List<String> NAMES =
      List.of(
          "i",
          "f",
          "b",
          "i1",
          "f1",
          "b1",
          "i_seven",
          "i_eight_",
          "f_nine___",
          "b_sixteen_bytes1",
          "i_long_name_with_A_in_the_middle_of_it",
          "i_long_name_with_B_in_the_middle_of_it",
          "b点击",
          "i\0",
          "f" + "x".repeat(200));

  private static final long[] EXTREME_LONGS = {
    0, 1, -1, 127, 128, Long.MIN_VALUE, Long.MAX_VALUE, 1L << 28, 1L << 56
  };
  private static final float[] EXTREME_FLOATS = {
    0f, -0f, Float.NaN, Float.MIN_VALUE, Float.MAX_VALUE, Float.NEGATIVE_INFINITY
  };

  private final Random random;

  /** From never, which keeps a record on the fast paths, to often. */
  private final double oddity;

  WireVariants(long seed) {
    random = new Random(seed);
    oddity = new double[] {0, 0.02, 0.3}[random.nextInt(3)];
  }

  byte[] record() {
    return message(
        repeat(odd() ? 3 : 1, () -> field(1, map(this::feature))),
        repeat(random.nextInt(odd() ? 3 : 2), () -> field(2, map(this::featureList))));
  }

  private byte[] map(Function<String, byte[]> value) {
    return repeat(
        random.nextInt(12), () -> field(1, entry(NAMES.get(random.nextInt(NAMES.size())), value)));
  }

  private byte[] entry(String name, Function<String, byte[]> value) {
    byte[] key = field(1, name.getBytes(UTF_8));
    byte[] overwrittenKey = odd() ? field(1, "i".getBytes(UTF_8)) : new byte[0];
    int valueFields = odd() ? random.nextInt(name.endsWith("1") ? 2 : 3) : 1;
    byte[] values = repeat(valueFields, () -> field(2, value.apply(name)));
    return odd() ? message(overwrittenKey, values, key) : message(overwrittenKey, key, values);
  }

  private byte[] featureList(String name) {
    return repeat(random.nextInt(4), () -> field(1, feature(name)));
  }

  private byte[] feature(String name) {
    if (random.nextInt(10) == 0) {
      return message();
    }
    int kind = "?bfi".indexOf(name.charAt(0));
    int otherKind = kind % 3 + 1;
    byte[] replaced = odd() ? field(otherKind, run(otherKind, 2)) : new byte[0];
    if (name.endsWith("1")) {
      return message(replaced, field(kind, message(run(kind, random.nextInt(5) == 0 ? 0 : 1))));
    }
    return message(
        replaced,
        repeat(odd() ? 2 : 1, () -> field(kind, repeat(odd() ? 3 : 1, () -> run(kind, length())))));
  }

  private byte[] run(int kind, int count) {
    boolean packed = kind != 1 && !odd();
    int bits = 1 + random.nextInt(64);
    ByteArrayOutputStream values = new ByteArrayOutputStream();
    for (int i = 0; i < count; i++) {
      if (kind == 1) {
        values.writeBytes(field(1, randomBytes(count > 50 ? random.nextInt(9) : length())));
      } else {
        values.writeBytes(packed ? new byte[0] : varint(kind == 2 ? 0x0d : 0x08));
        values.writeBytes(kind == 2 ? floatBytes() : varint(number(bits)));
      }
    }
    return packed && (count > 0 || odd()) ? field(1, values.toByteArray()) : values.toByteArray();
  }

  /** Mostly short, sometimes near the sizes at which a length needs another byte. */
  private int length() {
    int choice = random.nextInt(100);
    return choice < 85
        ? random.nextInt(10)
        : choice < 99 ? 100 + random.nextInt(40) : 16_360 + random.nextInt(40);
  }

  private long number(int bits) {
    return random.nextInt(10) == 0
        ? EXTREME_LONGS[random.nextInt(EXTREME_LONGS.length)]
        : random.nextLong() >>> (64 - bits);
  }

  private byte[] floatBytes() {
    float value =
        random.nextInt(4) == 0
            ? EXTREME_FLOATS[random.nextInt(EXTREME_FLOATS.length)]
            : random.nextFloat();
    return ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putFloat(value).array();
  }

  private byte[] randomBytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  private byte[] unknownField() {
    return switch (random.nextInt(6)) {
      case 0 -> join(varint(7 << 3), varint(random.nextLong()));
      case 1 ->
          join(varint(1 << 3 | 1), randomBytes(8)); // A known number with the wrong wire type.
      case 2 -> field(3000, randomBytes(random.nextInt(20)));
      case 3 -> join(varint(9 << 3 | 5), randomBytes(4));
      case 4 -> join(varint(2 << 3), varint(5));
      default ->
          join(varint(4 << 3 | 3), field(1, randomBytes(3)), unknownField(), varint(4 << 3 | 4));
    };
  }

  private byte[] repeat(int times, Supplier<byte[]> part) {
    return message(Stream.generate(part).limit(times).toArray(byte[][]::new));
  }

  private byte[] message(byte[]... parts) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (int i = 0; i <= parts.length; i++) {
      out.writeBytes(odd() ? unknownField() : new byte[0]);
      out.writeBytes(i < parts.length ? parts[i] : new byte[0]);
    }
    return out.toByteArray();
  }

  private byte[] field(int number, byte[] content) {
    return join(varint(number << 3 | 2), varint(content.length), content);
  }

  /** Sometimes with a needless last byte. */
  private byte[] varint(long value) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    boolean padded = value >= 0 && odd();
    long rest = value;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      out.write((int) rest | 0x80);
    }
    out.writeBytes(padded ? new byte[] {(byte) (rest | 0x80), 0} : new byte[] {(byte) rest});
    return out.toByteArray();
  }

  private static byte[] join(byte[]... parts) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Stream.of(parts).forEach(out::writeBytes);
    return out.toByteArray();
  }

  private boolean odd() {
    return random.nextDouble() < oddity;
  }
}
