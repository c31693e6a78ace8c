package io.tensorlane.serializer.arrow;

import io.tensorlane.format.tfrecord.VectorStruct;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** MLlib's vectors, as lists of all their values. */
final class MlVectorBuilder extends ListBuilder {
  MlVectorBuilder(Target target, ColumnBuilder elements) {
    super(target, elements);
  }

  @Override
  ArrayData arrayOf(SpecializedGetters from, int ordinal) {
    InternalRow vector = from.getStruct(ordinal, VectorStruct.FIELD_COUNT);
    if (vector.getByte(VectorStruct.TYPE) != VectorStruct.DENSE) {
      // A sparse one may be far too long to spell out.
      requireLength(vector.getInt(VectorStruct.SIZE));
    }
    return VectorStruct.allValues(vector);
  }
}
