package io.tensorlane.serializer.example;

import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.Layout;
import io.tensorlane.format.tfrecord.LittleEndian;
import io.tensorlane.format.tfrecord.Tags;
import io.tensorlane.format.tfrecord.VectorStruct;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** Prepends one Feature message, with its values in one packed run as TensorFlow's parser needs. */
final class FeatureEncoder {
  private final ValueEncoder values;
  private final int kindTag;
  private final boolean vector;

  FeatureEncoder(Layout.Leaf leaf) {
    values = new ValueEncoder(leaf.type());
    kindTag = leaf.type().kind().tag();
    vector = leaf instanceof Layout.MlVector;
  }

  void prependScalar(SpecializedGetters source, int index, ReverseBuffer out) {
    int sizeBefore = out.size();
    values.prependValue(source, index, out);
    wrapValues(out, sizeBefore);
  }

  /** Prepends the array or vector at this index. */
  void prependList(SpecializedGetters source, int index, ReverseBuffer out) {
    int sizeBefore = out.size();
    if (vector) {
      prependVector(source.getStruct(index, VectorStruct.FIELD_COUNT), out);
    } else {
      values.prependValues(source.getArray(index), out);
    }
    wrapValues(out, sizeBefore);
  }

  /** Prepends one field of every struct of an array as a list. */
  void prependFieldOfEach(ArrayData structs, int fieldCount, int field, ReverseBuffer out) {
    int sizeBefore = out.size();
    for (int i = structs.numElements() - 1; i >= 0; i--) {
      values.prependValue(structWithField(structs, i, fieldCount, field), field, out);
    }
    wrapValues(out, sizeBefore);
  }

  static InternalRow structWithField(ArrayData structs, int index, int fieldCount, int field) {
    InternalRow struct = structs.isNullAt(index) ? null : structs.getStruct(index, fieldCount);
    if (struct == null || struct.isNullAt(field)) {
      throw ValueEncoder.nullElement(index);
    }
    return struct;
  }

  private void prependVector(InternalRow vector, ReverseBuffer out) {
    ArrayData stored = vector.getArray(VectorStruct.VALUES);
    if (vector.getByte(VectorStruct.TYPE) == VectorStruct.DENSE) {
      values.prependValues(stored, out);
      return;
    }
    int size = vector.getInt(VectorStruct.SIZE);
    int first = out.prependRoom((long) size * Float.BYTES);
    Arrays.fill(out.bytes(), first, first + size * Float.BYTES, (byte) 0);
    ArrayData indices = vector.getArray(VectorStruct.INDICES);
    for (int i = 0; i < indices.numElements(); i++) {
      int index = indices.getInt(i);
      if (index < 0 || index >= size) {
        throw new UnfitDataException(
            "a sparse vector of size %d has the index %d.".formatted(size, index));
      }
      int bits = Float.floatToRawIntBits(ValueEncoder.narrow(stored.getDouble(i)));
      LittleEndian.putInt(out.bytes(), first + index * Float.BYTES, bits);
    }
  }

  /** Makes a Feature of the values that were prepended since the buffer had this size. */
  void wrapValues(ReverseBuffer out, int sizeBefore) {
    if (kindTag != Tags.BYTES_LIST && out.size() > sizeBefore) {
      out.wrap(Tags.RUN, sizeBefore);
    }
    out.wrap(kindTag, sizeBefore);
  }
}
