package io.tensorlane.deserializer.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import io.tensorlane.deserializer.Examples;
import io.tensorlane.deserializer.wire.RecordValidator;
import io.tensorlane.format.MalformedDataException;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.NameMatching;
import io.tensorlane.format.tfrecord.RecordLayout;
import io.tensorlane.format.tfrecord.RecordType;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.FeatureList;
import org.tensorflow.proto.SequenceExample;

/** The rows that TensorFlow's generated classes and Spark's own row writer make of a record. */
final class ProtobufOracle {
  static final StructType SCHEMA = schema();
  static final UnsafeProjection SPARK_WRITER = UnsafeProjection.create(SCHEMA);
  private static final Map<DataType, UnsafeProjection> COLUMN_WRITERS = new HashMap<>();
  private static final RecordLayout LAYOUT = new RecordLayout(SCHEMA, NameMatching.EXACT);

  private ProtobufOracle() {}

  static void assertSameValuesOrTypedError(byte[] record) {
    SequenceExample parsed = parseOrNull(record);
    Throwable refusal =
        catchThrowable(
            () ->
                new RecordValidator(RecordType.SEQUENCE_EXAMPLE)
                    .check(Arrays.copyOf(record, record.length + 8), 0, record.length));
    try {
      UnsafeRow row =
          deserializer(IntStream.range(0, SCHEMA.length()).toArray())
              .deserialize(record, 0, record.length);
      if (parsed != null) {
        assertThat(row).isEqualTo(SPARK_WRITER.apply(rowOf(parsed)));
      }
    } catch (MalformedDataException e) {
      assertThat(refusal).isNotNull();
    } catch (UnfitDataException e) {
      assertThat(e).hasMessageContaining("feature '");
    }
    if (parsed == null) {
      assertThat(refusal).isInstanceOf(MalformedDataException.class);
    }
  }

  /**
   * Parses from a buffer too small for protobuf-java's shortcut, which takes any ten-byte varint
   * for negative. Its careful path, like TensorFlow's C++ parser, reads the tenth byte.
   */
  static SequenceExample parse(byte[] record) throws IOException {
    return SequenceExample.parseFrom(
        CodedInputStream.newInstance(new ByteArrayInputStream(record), 8));
  }

  static SequenceExample parseOrNull(byte[] record) {
    try {
      // The stream parser lets some cut records pass.
      return SequenceExample.parseFrom(record).isInitialized() ? parse(record) : null;
    } catch (IOException e) {
      return null;
    }
  }

  static UnsafeRow columnOf(SequenceExample record, int column) {
    DataType type = SCHEMA.fields()[column].dataType();
    return COLUMN_WRITERS
        .computeIfAbsent(type, unused -> UnsafeProjection.create(new DataType[] {type}))
        .apply(new GenericInternalRow(new Object[] {rowOf(record).get(column, type)}));
  }

  static ExampleDeserializer deserializer(int... ordinals) {
    return new ExampleDeserializer(LAYOUT, ordinals, RecordType.SEQUENCE_EXAMPLE, new Spellings());
  }

  private static StructType schema() {
    StructType schema = new StructType();
    for (String name : WireVariants.NAMES) {
      DataType value =
          Map.of('i', DataTypes.LongType, 'f', DataTypes.FloatType, 'b', DataTypes.BinaryType)
              .get(name.charAt(0));
      DataType list = DataTypes.createArrayType(value);
      schema =
          schema
              .add(name, name.endsWith("1") ? value : list)
              .add(name + "#list", DataTypes.createArrayType(list));
    }
    return schema;
  }

  static InternalRow rowOf(SequenceExample record) {
    List<Object> row = new ArrayList<>();
    for (String name : WireVariants.NAMES) {
      Feature feature = record.getContext().getFeatureOrDefault(name, Examples.UNSET);
      Object[] values = valuesOf(feature);
      if (name.endsWith("1")) {
        row.add(values.length == 0 ? null : values[0]);
      } else {
        row.add(
            feature.getKindCase() == Feature.KindCase.KIND_NOT_SET
                ? null
                : new GenericArrayData(values));
      }
      FeatureList list = record.getFeatureLists().getFeatureListMap().get(name);
      row.add(
          list == null
              ? null
              : new GenericArrayData(
                  list.getFeatureList().stream()
                      .map(step -> new GenericArrayData(valuesOf(step)))
                      .toArray()));
    }
    return new GenericInternalRow(row.toArray());
  }

  private static Object[] valuesOf(Feature feature) {
    return switch (feature.getKindCase()) {
      case INT64_LIST -> feature.getInt64List().getValueList().toArray();
      case FLOAT_LIST -> feature.getFloatList().getValueList().toArray();
      default ->
          feature.getBytesList().getValueList().stream().map(ByteString::toByteArray).toArray();
    };
  }
}
