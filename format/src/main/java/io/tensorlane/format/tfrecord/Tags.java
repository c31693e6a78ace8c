package io.tensorlane.format.tfrecord;

/** The protobuf tags of Example and SequenceExample. All are length-delimited and one byte long. */
public final class Tags {
  /** Field 1 of an Example (its features) or of a SequenceExample (its context). */
  public static final int FEATURES = 0x0a;

  public static final int FEATURE_LISTS = 0x12;

  /** An entry of either map. */
  public static final int ENTRY = 0x0a;

  public static final int KEY = 0x0a;
  public static final int VALUE = 0x12;

  /** One Feature of a FeatureList. */
  public static final int STEP = 0x0a;

  public static final int BYTES_LIST = 0x0a;
  public static final int FLOAT_LIST = 0x12;
  public static final int INT64_LIST = 0x1a;

  /** In a list: one byte string, or one packed run of numbers. */
  public static final int RUN = 0x0a;

  private Tags() {}
}
