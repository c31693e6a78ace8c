package io.tensorlane.deserializer.wire;

import io.tensorlane.deserializer.memory.LargeArrays;
import io.tensorlane.format.tfrecord.Tags;

/**
 * Rewrites a Feature in an unusual encoding as the one run that a usual writer makes. As in
 * protobuf, lists of the same kind join, and a list of another kind replaces what came before.
 */
final class FeatureMerger {
  private static final int UNPACKED_INT64 = 1 << 3 | FieldReader.VARINT;
  private static final int UNPACKED_FLOAT = 1 << 3 | FieldReader.FIXED32;

  private byte[] run = new byte[Wire.PADDING];
  private int size;
  private int kindTag;

  void reset() {
    size = 0;
    kindTag = FeatureValues.UNSET;
  }

  void merge(byte[] bytes, FieldReader feature) {
    while (feature.next()) {
      int tag = feature.tag();
      if (FeatureValues.isKindTag(tag)) {
        if (tag != kindTag) {
          checkReplacedNumbers();
          size = 0;
          kindTag = tag;
        }
        mergeList(bytes, feature.content());
      }
    }
  }

  int kindTag() {
    return kindTag;
  }

  byte[] run() {
    return run;
  }

  int size() {
    return size;
  }

  /** Nothing will decode these, but protobuf refuses a record in which they are malformed. */
  private void checkReplacedNumbers() {
    FieldReader numbers = new FieldReader(run, 0, size);
    while (kindTag == Tags.INT64_LIST && numbers.end() < size) {
      numbers.readVarint();
    }
  }

  private void mergeList(byte[] bytes, FieldReader list) {
    while (list.next()) {
      int tag = list.tag();
      int length = list.end() - list.start();
      if (tag == Tags.RUN && kindTag == Tags.BYTES_LIST) {
        appendHeader(length);
      } else if (tag == Tags.RUN) {
        FeatureValues.requireWholeNumbers(kindTag, bytes, list.start(), list.end());
      } else if (!(tag == UNPACKED_INT64 && kindTag == Tags.INT64_LIST)
          && !(tag == UNPACKED_FLOAT && kindTag == Tags.FLOAT_LIST)) {
        continue;
      }
      reserve(length);
      System.arraycopy(bytes, list.start(), run, size, length);
      size += length;
    }
  }

  private void appendHeader(int length) {
    reserve(Long.BYTES);
    run[size++] = Tags.RUN;
    int rest = length;
    for (; rest >= 0x80; rest >>>= 7) {
      run[size++] = (byte) (rest | 0x80);
    }
    run[size++] = (byte) rest;
  }

  /** A run is never longer than the record that it came from, so the sum cannot overflow. */
  private void reserve(int length) {
    int needed = size + length + Wire.PADDING;
    if (needed > run.length) {
      run = LargeArrays.copy(run, 0, size, Math.max(needed, run.length * 2));
    }
  }
}
