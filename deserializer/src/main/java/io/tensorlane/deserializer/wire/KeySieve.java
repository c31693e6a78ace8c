package io.tensorlane.deserializer.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;

/**
 * Rules out most unwanted keys by their length and last byte, which is cheaper than looking them
 * up. It lets a wanted name pass in any letter case.
 */
public final class KeySieve {
  /** The one character outside ASCII whose lower case is inside, as k, ends in this byte. */
  private static final int KELVIN_SIGN_END = 0xaa;

  /** By last byte, one bit for each length modulo 64. */
  private final long[] lengths = new long[256];

  public KeySieve() {}

  public static KeySieve passingAll() {
    KeySieve sieve = new KeySieve();
    sieve.openWide();
    return sieve;
  }

  public void letPass(String name) {
    if (name.isEmpty() || !US_ASCII.newEncoder().canEncode(name)) {
      openWide();
      return;
    }
    long length = 1L << name.length();
    if (name.contains("k")) {
      length = -1;
      lengths[KELVIN_SIGN_END] = -1;
    }
    char last = name.charAt(name.length() - 1);
    lengths[last] |= length;
    lengths[Character.toUpperCase(last)] |= length;
  }

  /** An empty key, too, has some byte before its end: its map's tag at least. */
  boolean passes(byte[] bytes, int start, int end) {
    return (lengths[bytes[end - 1] & 0xff] >>> (end - start) & 1) != 0;
  }

  private void openWide() {
    Arrays.fill(lengths, -1);
  }
}
