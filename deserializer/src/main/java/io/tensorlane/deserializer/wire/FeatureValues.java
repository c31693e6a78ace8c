package io.tensorlane.deserializer.wire;

import io.tensorlane.format.tfrecord.FeatureKind;
import io.tensorlane.format.tfrecord.LittleEndian;
import io.tensorlane.format.tfrecord.Tags;

/** A reusable cursor over the values of one Feature. Opening it checks the feature's structure. */
public final class FeatureValues {
  static final int UNSET = 0;

  private final FeatureMerger merger = new FeatureMerger();
  private final Utf8 utf8 = new Utf8();
  private byte[] bytes = new byte[0];
  private int position;
  private int end;
  private int kindTag;
  private int count;

  /** Opens the Feature that is the value of a map entry. */
  public void openEntry(byte[] source, int start, int limit) {
    int feature = Wire.soleFieldContent(source, start, limit, Tags.VALUE);
    if (feature == Wire.NO_MATCH || !openUsual(source, feature, limit)) {
      mergeEntry(source, start, limit);
    }
  }

  void openFeature(byte[] source, int start, int limit) {
    if (!openUsual(source, start, limit)) {
      merger.reset();
      merger.merge(source, new FieldReader(source, start, limit));
      openMerged();
    }
  }

  public boolean isUnset() {
    return kindTag == UNSET;
  }

  public FeatureKind kind() {
    return FeatureKind.ofTag(kindTag);
  }

  public boolean is(FeatureKind kind) {
    return kindTag == kind.tag();
  }

  public int count() {
    return count;
  }

  public long nextLong() {
    long word = LittleEndian.getLong(bytes, position);
    long stops = ~word & Wire.HIGH_BITS;
    if (stops == 0) {
      long value = PackedVarints.longVarint(bytes, position);
      position += PackedVarints.longVarintSize(bytes, position);
      return value;
    }
    position += (Long.numberOfTrailingZeros(stops) + 1) >>> 3;
    return Wire.firstVarint(word, stops);
  }

  /** The bits, because a float value would lose a NaN's payload on some processors. */
  public int nextFloatBits() {
    position += Float.BYTES;
    return LittleEndian.getInt(bytes, position - Float.BYTES);
  }

  /** Moves to the next byte string and gives its length. {@link #takeBytes} must follow. */
  public int nextBytesLength() {
    position++;
    int shortLength = bytes[position];
    if (shortLength >= 0) {
      position++;
      return shortLength;
    }
    return (int) nextLong();
  }

  public void takeBytes(byte[] target, int at, int length) {
    System.arraycopy(bytes, position, target, at, length);
    position += length;
  }

  /** Decodes all of an int64 list into little-endian longs. */
  public void takeLongs(byte[] target, int at) {
    PackedVarints.decode(bytes, position, count, target, at);
  }

  /** Whether every value of a bytes list is UTF-8. It uses up the values. */
  public boolean takeAndCheckUtf8() {
    for (int i = 0; i < count; i++) {
      int length = nextBytesLength();
      if (!utf8.isValid(bytes, position, position + length)) {
        return false;
      }
      position += length;
    }
    return true;
  }

  static boolean isKindTag(int tag) {
    return tag == Tags.BYTES_LIST || tag == Tags.FLOAT_LIST || tag == Tags.INT64_LIST;
  }

  static void requireWholeNumbers(int kindTag, byte[] bytes, int start, int end) {
    boolean cut =
        kindTag == Tags.FLOAT_LIST
            ? (end - start) % Float.BYTES != 0
            : end > start && bytes[end - 1] < 0;
    if (cut) {
      throw Wire.malformed("a packed list ends inside a number");
    }
  }

  /** The usual Feature is empty or one list, and a list of numbers is empty or one packed run. */
  private boolean openUsual(byte[] source, int start, int limit) {
    if (start == limit) {
      return openRun(UNSET, source, start, limit);
    }
    int tag = source[start];
    int run = isKindTag(tag) ? Wire.soleFieldContent(source, start, limit, tag) : Wire.NO_MATCH;
    if (run != Wire.NO_MATCH && run != limit && tag != Tags.BYTES_LIST) {
      run = Wire.soleFieldContent(source, run, limit, Tags.RUN);
    }
    return run != Wire.NO_MATCH && openRun(tag, source, run, limit);
  }

  private void mergeEntry(byte[] source, int start, int limit) {
    merger.reset();
    for (FieldReader entry = new FieldReader(source, start, limit); entry.next(); ) {
      if (entry.tag() == Tags.VALUE) {
        merger.merge(source, entry.content());
      }
    }
    openMerged();
  }

  private void openMerged() {
    if (!openRun(merger.kindTag(), merger.run(), 0, merger.size())) {
      throw new IllegalStateException("A merged feature is not one run");
    }
  }

  private boolean openRun(int tag, byte[] source, int start, int limit) {
    bytes = source;
    position = start;
    end = limit;
    kindTag = tag;
    if (tag == Tags.BYTES_LIST) {
      return countByteStrings();
    }
    requireWholeNumbers(tag, source, start, limit);
    count =
        tag == Tags.FLOAT_LIST
            ? (limit - start) / Float.BYTES
            : PackedVarints.count(source, start, limit);
    return true;
  }

  /** False if the list holds anything but plainly encoded byte strings. */
  private boolean countByteStrings() {
    int strings = 0;
    for (int at = position; at < end; strings++) {
      long word = LittleEndian.getLong(bytes, at + 1);
      long stops = ~word & Wire.HIGH_BITS;
      int content = at + 1 + (Long.numberOfTrailingZeros(stops) + 1) / 8;
      long length = Wire.firstVarint(word, stops);
      if (bytes[at] != Tags.RUN || stops == 0 || length > end - content) {
        return false;
      }
      at = content + (int) length;
    }
    count = strings;
    return true;
  }
}
