package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.row.RowBuffer;
import io.tensorlane.deserializer.wire.FeatureValues;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.FeatureKind;
import io.tensorlane.format.tfrecord.Layout;
import io.tensorlane.format.tfrecord.LittleEndian;
import io.tensorlane.format.tfrecord.ValueType;
import io.tensorlane.format.tfrecord.VectorStruct;

/** Appends a list of values as a Spark array, or as the struct of a dense ML vector. */
final class ListDecoder {
  private final ValueType type;
  private final ValueDecoder decoder;
  private final boolean vector;

  ListDecoder(Layout.Leaf list) {
    type = list.type();
    decoder = new ValueDecoder(type);
    vector = list instanceof Layout.MlVector;
  }

  /** Appends all the values of one Feature. */
  void append(FeatureValues values, RowBuffer out) {
    int start = startList(out);
    int count = values.count();
    int array = out.startArray(count, type.elementBytes());
    if (LittleEndian.IS_NATIVE
        && type.storage() == ValueType.Storage.LONG
        && values.is(FeatureKind.INT64)) {
      values.takeLongs(out.bytes(), RowBuffer.firstElementCell(array, count));
    } else {
      decoder.readElements(values, out, array, count);
    }
    endList(out, start, array);
  }

  /** Appends a feature list of one value a step. An empty step is null, as an empty scalar is. */
  void append(ElementCursor steps, int count, RowBuffer out) {
    int start = startList(out);
    int array = out.startArray(count, type.elementBytes());
    int cell = RowBuffer.firstElementCell(array, count);
    for (int step = 0; step < count; step++, cell += type.elementBytes()) {
      FeatureValues value = steps.element(step);
      if (value != null) {
        decoder.readElement(value, out, array, cell);
      } else if (vector) {
        throw new UnfitDataException(
            "step " + step + " is empty, and a vector cannot hold a null.");
      } else {
        out.setElementNull(array, step, cell, type.elementBytes());
      }
    }
    endList(out, start, array);
  }

  private int startList(RowBuffer out) {
    return vector ? out.startStruct(VectorStruct.FIELD_COUNT) : out.size();
  }

  private void endList(RowBuffer out, int start, int array) {
    if (vector) {
      endVector(out, start, array);
    }
  }

  /** Makes a dense vector of a struct and the array that was appended after it. */
  static void endVector(RowBuffer out, int struct, int array) {
    out.putByte(vectorCell(struct, VectorStruct.TYPE), VectorStruct.DENSE);
    out.setFieldNull(struct, VectorStruct.SIZE);
    out.setFieldNull(struct, VectorStruct.INDICES);
    out.pointToRest(struct, vectorCell(struct, VectorStruct.VALUES), array);
  }

  private static int vectorCell(int struct, int field) {
    return RowBuffer.structCell(struct, VectorStruct.FIELD_COUNT, field);
  }
}
