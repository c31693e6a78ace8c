package io.tensorlane.deserializer.wire;

import io.tensorlane.deserializer.memory.LargeArrays;
import io.tensorlane.format.tfrecord.RecordType;
import java.util.Objects;
import java.util.function.ToIntFunction;

/** One record at a time, with the places of its wanted features and feature lists. */
public final class RecordIndex {
  private final EntryIndex features;
  private final EntryIndex featureLists;
  private final boolean readsFeatureLists;
  private byte[] bytes = new byte[0];

  public RecordIndex(
      RecordType type,
      KeySieve sieve,
      ToIntFunction<String> featureSlots,
      ToIntFunction<String> featureListSlots) {
    features = new EntryIndex(sieve, featureSlots);
    featureLists = new EntryIndex(sieve, featureListSlots);
    readsFeatureLists = type == RecordType.SEQUENCE_EXAMPLE;
  }

  public void load(byte[] source, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, source.length);
    int start = offset;
    if (source.length - offset - length < Wire.PADDING) {
      bytes = LargeArrays.copy(source, offset, length, length + Wire.PADDING);
      start = 0;
    } else {
      bytes = source;
    }
    features.clear();
    featureLists.clear();
    EntryScanner.scan(
        bytes, start, start + length, features, readsFeatureLists ? featureLists : null);
  }

  /** The array that the indexes point into. */
  public byte[] bytes() {
    return bytes;
  }

  public EntryIndex features() {
    return features;
  }

  public EntryIndex featureLists() {
    return featureLists;
  }
}
