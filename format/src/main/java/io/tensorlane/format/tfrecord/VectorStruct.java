package io.tensorlane.format.tfrecord;

/** The struct in which Spark holds an ML vector: (type, size, indices, values). */
public final class VectorStruct {
  public static final int TYPE = 0;
  public static final int SIZE = 1;
  public static final int INDICES = 2;
  public static final int VALUES = 3;
  public static final int FIELD_COUNT = 4;

  /** The type of a dense vector, whose size and indices are null. */
  public static final byte DENSE = 1;

  private VectorStruct() {}
}
