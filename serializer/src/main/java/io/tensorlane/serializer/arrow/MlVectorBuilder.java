package io.tensorlane.serializer.arrow;

import io.tensorlane.format.tfrecord.VectorStruct;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** MLlib's vectors, as lists of all their values. */
final class MlVectorBuilder extends ListBuilder {
  MlVectorBuilder(Target target, ColumnBuilder elements) {
    super(target, elements);
  }

  @Override
  ArrayData arrayOf(SpecializedGetters from, int ordinal) {
    InternalRow vector = from.getStruct(ordinal, VectorStruct.FIELD_COUNT);
    ArrayData values = vector.getArray(VectorStruct.VALUES);
    if (vector.getByte(VectorStruct.TYPE) == VectorStruct.DENSE) {
      return values;
    }
    // A sparse one may be far too long to spell out.
    requireLength(vector.getInt(VectorStruct.SIZE));
    double[] dense = new double[vector.getInt(VectorStruct.SIZE)];
    ArrayData indices = vector.getArray(VectorStruct.INDICES);
    for (int i = 0; i < indices.numElements(); i++) {
      dense[indices.getInt(i)] = values.getDouble(i);
    }
    return UnsafeArrayData.fromPrimitiveArray(dense);
  }
}
