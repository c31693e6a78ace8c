package io.tensorlane.format.tfrecord;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;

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

  /** Those of a sparse vector with its zeros. */
  public static ArrayData allValues(InternalRow vector) {
    ArrayData values = vector.getArray(VALUES);
    if (vector.getByte(TYPE) == DENSE) {
      return values;
    }
    double[] dense = new double[vector.getInt(SIZE)];
    ArrayData indices = vector.getArray(INDICES);
    for (int i = 0; i < indices.numElements(); i++) {
      dense[indices.getInt(i)] = values.getDouble(i);
    }
    return UnsafeArrayData.fromPrimitiveArray(dense);
  }
}
