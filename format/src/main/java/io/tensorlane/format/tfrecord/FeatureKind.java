package io.tensorlane.format.tfrecord;

import java.util.Locale;

/** Which list a Feature holds. */
public enum FeatureKind {
  BYTES(Tags.BYTES_LIST),
  FLOAT(Tags.FLOAT_LIST),
  INT64(Tags.INT64_LIST);

  private final int tag;

  FeatureKind(int tag) {
    this.tag = tag;
  }

  public int tag() {
    return tag;
  }

  public static FeatureKind ofTag(int tag) {
    return switch (tag) {
      case Tags.BYTES_LIST -> BYTES;
      case Tags.FLOAT_LIST -> FLOAT;
      case Tags.INT64_LIST -> INT64;
      default -> throw new IllegalArgumentException("No feature kind has the tag " + tag);
    };
  }

  /** The name that TensorFlow's users know. */
  public String listName() {
    return name().toLowerCase(Locale.ROOT) + "_list";
  }
}
