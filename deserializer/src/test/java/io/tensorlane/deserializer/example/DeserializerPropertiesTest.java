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
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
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

/** The deserializer against TensorFlow's generated classes and Spark's own row writer. */
class DeserializerPropertiesTest {
  private static final StructType SCHEMA = schema();
  private static final UnsafeProjection SPARK_WRITER = UnsafeProjection.create(SCHEMA);
  private static final RecordLayout LAYOUT = new RecordLayout(SCHEMA, NameMatching.EXACT);

  @Property(tries = 1500, seed = "20261225")
  void givesTheRowThatTensorFlowParses(@ForAll long seed) throws IOException {
    ExampleDeserializer deserializer = deserializer(IntStream.range(0, SCHEMA.length()).toArray());
    for (int i = 0; i < 3; i++) {
      byte[] record = new WireVariants(seed + i).record();
      byte[] amidNoise = new byte[record.length + 40];
      new Random(seed).nextBytes(amidNoise);
      System.arraycopy(record, 0, amidNoise, 20, record.length);
      byte[] expected = SPARK_WRITER.apply(rowOf(parse(record))).getBytes();

      assertThat(deserializer.deserialize(record, 0, record.length).getBytes()).isEqualTo(expected);
      assertThat(deserializer.deserialize(amidNoise, 20, record.length).getBytes())
          .isEqualTo(expected);
    }
  }

  @Property(tries = 500, seed = "7")
  void aColumnIsTheSameWhateverElseIsSelected(@ForAll long seed) throws IOException {
    byte[] record = new WireVariants(seed).record();
    int column = Math.floorMod(seed, SCHEMA.length());
    DataType type = SCHEMA.fields()[column].dataType();
    Object value = rowOf(parse(record)).get(column, type);

    assertThat(deserializer(column).deserialize(record, 0, record.length))
        .isEqualTo(
            UnsafeProjection.create(new DataType[] {type})
                .apply(new GenericInternalRow(new Object[] {value})));
  }

  @Property(tries = 20_000, seed = "11")
  void aMutatedRecordGivesProtobufsValuesOrATypedError(@ForAll long seed) {
    byte[] record = mutate(new WireVariants(seed).record(), new Random(seed));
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

  @Property(tries = 500, seed = "13")
  void theValidatorAcceptsEveryLegalEncoding(@ForAll long seed) {
    byte[] record = new WireVariants(seed).record();
    byte[] padded = Arrays.copyOf(record, record.length + 8);
    assertThat(
            catchThrowable(
                () ->
                    new RecordValidator(RecordType.SEQUENCE_EXAMPLE)
                        .check(padded, 0, record.length)))
        .isNull();
  }

  private static byte[] mutate(byte[] record, Random random) {
    if (record.length == 0 || random.nextInt(10) == 0) {
      return Arrays.copyOf(record, random.nextInt(record.length + 1));
    }
    record[random.nextInt(record.length)] ^=
        (byte) (random.nextBoolean() ? 1 << random.nextInt(8) : random.nextInt());
    return record;
  }

  /**
   * Parses from a buffer too small for protobuf-java's shortcut, which takes any ten-byte varint
   * for negative. Its careful path, like TensorFlow's C++ parser, reads the tenth byte.
   */
  private static SequenceExample parse(byte[] record) throws IOException {
    return SequenceExample.parseFrom(
        CodedInputStream.newInstance(new ByteArrayInputStream(record), 8));
  }

  private static SequenceExample parseOrNull(byte[] record) {
    try {
      // The stream parser lets some cut records pass.
      return SequenceExample.parseFrom(record).isInitialized() ? parse(record) : null;
    } catch (IOException e) {
      return null;
    }
  }

  private static ExampleDeserializer deserializer(int... ordinals) {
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

  private static InternalRow rowOf(SequenceExample record) {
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
