package io.tensorlane.benchmarks;

import com.google.protobuf.ByteString;
import java.util.Arrays;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.tensorflow.proto.Example;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.Features;
import org.tensorflow.proto.FloatList;
import org.tensorflow.proto.Int64List;

/**
 * Converts between rows and TensorFlow's generated classes, for the types that the workloads use.
 */
final class ProtobufRows {
  private ProtobufRows() {}

  static Example toExample(InternalRow row, StructType schema) {
    Features.Builder features = Features.newBuilder();
    StructField[] fields = schema.fields();
    for (int i = 0; i < fields.length; i++) {
      if (!row.isNullAt(i)) {
        features.putFeature(fields[i].name(), toFeature(row, i, fields[i].dataType()));
      }
    }
    return Example.newBuilder().setFeatures(features).build();
  }

  static InternalRow toRow(Example example, StructType schema) {
    Map<String, Feature> features = example.getFeatures().getFeatureMap();
    StructField[] fields = schema.fields();
    Object[] values = new Object[fields.length];
    for (int i = 0; i < fields.length; i++) {
      Feature feature = features.get(fields[i].name());
      if (feature != null) {
        values[i] = toValue(feature, fields[i].dataType());
      }
    }
    return new GenericInternalRow(values);
  }

  private static Feature toFeature(InternalRow row, int column, DataType type) {
    Feature.Builder feature = Feature.newBuilder();
    if (type instanceof LongType) {
      feature.getInt64ListBuilder().addValue(row.getLong(column));
    } else if (type instanceof FloatType) {
      feature.getFloatListBuilder().addValue(row.getFloat(column));
    } else if (type instanceof StringType) {
      feature
          .getBytesListBuilder()
          .addValue(ByteString.copyFrom(row.getUTF8String(column).getBytes()));
    } else if (type instanceof BinaryType) {
      feature.getBytesListBuilder().addValue(ByteString.copyFrom(row.getBinary(column)));
    } else if (((ArrayType) type).elementType() instanceof LongType) {
      Int64List.Builder list = feature.getInt64ListBuilder();
      for (long value : row.getArray(column).toLongArray()) {
        list.addValue(value);
      }
    } else {
      FloatList.Builder list = feature.getFloatListBuilder();
      for (float value : row.getArray(column).toFloatArray()) {
        list.addValue(value);
      }
    }
    return feature.build();
  }

  private static Object toValue(Feature feature, DataType type) {
    if (type instanceof LongType) {
      return feature.getInt64List().getValue(0);
    } else if (type instanceof FloatType) {
      return feature.getFloatList().getValue(0);
    } else if (type instanceof StringType) {
      return UTF8String.fromBytes(feature.getBytesList().getValue(0).toByteArray());
    } else if (type instanceof BinaryType) {
      return feature.getBytesList().getValue(0).toByteArray();
    } else if (((ArrayType) type).elementType() instanceof LongType) {
      Int64List list = feature.getInt64List();
      long[] longs = new long[list.getValueCount()];
      Arrays.setAll(longs, list::getValue);
      return UnsafeArrayData.fromPrimitiveArray(longs);
    }
    FloatList list = feature.getFloatList();
    float[] floats = new float[list.getValueCount()];
    for (int i = 0; i < floats.length; i++) {
      floats[i] = list.getValue(i);
    }
    return UnsafeArrayData.fromPrimitiveArray(floats);
  }
}
