package io.tensorlane.serializer.deflate;

/** The repeats that were found in one block, in order. The bytes between them are literals. */
final class Matches {
  static final int MIN_LENGTH = 3;
  static final int MAX_LENGTH = 258;
  static final int MAX_DISTANCE = 1 << 15;

  private final long[] packed;
  private int count;

  Matches(int capacity) {
    packed = new long[capacity];
  }

  void clear() {
    count = 0;
  }

  void add(int start, int length, int distance) {
    packed[count++] = (long) start << 32 | (long) length << 16 | distance;
  }

  int count() {
    return count;
  }

  int start(int index) {
    return (int) (packed[index] >>> 32);
  }

  int length(int index) {
    return (int) packed[index] >>> 16;
  }

  int distance(int index) {
    return (int) packed[index] & 0xffff;
  }
}
