package io.tensorlane.serializer.example;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.tensorlane.format.tfrecord.NameMatching;
import io.tensorlane.format.tfrecord.RecordLayout;
import io.tensorlane.format.tfrecord.RecordType;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.tensorflow.proto.BytesList;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.FeatureList;
import org.tensorflow.proto.FeatureLists;
import org.tensorflow.proto.Features;
import org.tensorflow.proto.FloatList;
import org.tensorflow.proto.Int64List;
import org.tensorflow.proto.SequenceExample;

/** The encoder against TensorFlow's generated classes, byte for byte. */
class SerializerPropertiesTest {
  private static final List<String> TYPES =
      List.of(
          "boolean",
          "tinyint",
          "smallint",
          "int",
          "bigint",
          "date",
          "timestamp",
          "timestamp_ntz",
          "float",
          "double",
          "decimal(9,2)",
          "decimal(38,10)",
          "string",
          "binary");
  private static final StructType SCHEMA =
      StructType.fromDDL(
          TYPES.stream()
              .map(
                  "`%1$s` %1$s, `点 %1$s` array<%1$s>, `steps of %1$s` array<array<%1$s>>"
                      ::formatted)
              .collect(Collectors.joining(", ", "", ", " + "long_name".repeat(30) + " bigint")));
  private static final UnsafeProjection TO_UNSAFE = UnsafeProjection.create(SCHEMA);
  private static final long[] EXTREME_LONGS = {
    0, -1, 127, 128, Long.MIN_VALUE, Long.MAX_VALUE, (1L << 56) - 1, 1L << 56
  };
  private static final float[] EXTREME_FLOATS = {
    -0f, Float.NaN, Float.MIN_VALUE, Float.MAX_VALUE, Float.NEGATIVE_INFINITY
  };

  @Property(tries = 1000, seed = "20261225")
  void writesTheBytesThatTensorFlowWrites(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    ExampleSerializer serializer =
        new ExampleSerializer(
            new RecordLayout(SCHEMA, NameMatching.EXACT), RecordType.SEQUENCE_EXAMPLE, List.of());
    for (int i = 0; i < 2; i++) {
      SequenceExample.Builder expected = SequenceExample.newBuilder();
      InternalRow row =
          randomRow(random, expected.getContextBuilder(), expected.getFeatureListsBuilder());

      assertThat(Written.record(serializer, row)).isEqualTo(expected.build().toByteArray());
      assertThat(Written.record(serializer, TO_UNSAFE.apply(row)))
          .isEqualTo(expected.build().toByteArray());
    }
  }

  private static InternalRow randomRow(
      Random random, Features.Builder context, FeatureLists.Builder lists) {
    GenericInternalRow row = new GenericInternalRow(SCHEMA.length());
    for (int i = 0; i < SCHEMA.length(); i++) {
      StructField field = SCHEMA.fields()[i];
      if (random.nextInt(4) == 0) {
        continue;
      }
      Feature.Builder feature = Feature.newBuilder();
      if (field.dataType() instanceof ArrayType outer
          && outer.elementType() instanceof ArrayType inner) {
        FeatureList.Builder list = FeatureList.newBuilder();
        Object[] steps = new Object[random.nextInt(4)];
        Arrays.setAll(
            steps, step -> randomList(random, inner.elementType(), list.addFeatureBuilder()));
        row.update(i, new GenericArrayData(steps));
        lists.putFeatureList(field.name(), list.build());
      } else {
        row.update(
            i,
            field.dataType() instanceof ArrayType array
                ? randomList(random, array.elementType(), feature)
                : randomValue(random, field.dataType(), feature));
        context.putFeature(field.name(), feature.build());
      }
    }
    return row;
  }

  private static ArrayData randomList(Random random, DataType type, Feature.Builder feature) {
    int choice = random.nextInt(200);
    Object[] values =
        new Object
            [choice < 180
                ? random.nextInt(5)
                : choice < 199 ? random.nextInt(140) : random.nextInt(5000)];
    // An empty list still has its kind.
    Feature.Builder probe = Feature.newBuilder();
    randomValue(random, type, probe);
    switch (probe.getKindCase()) {
      case INT64_LIST -> feature.setInt64List(Int64List.getDefaultInstance());
      case FLOAT_LIST -> feature.setFloatList(FloatList.getDefaultInstance());
      default -> feature.setBytesList(BytesList.getDefaultInstance());
    }
    Arrays.setAll(values, i -> randomValue(random, type, feature));
    return new GenericArrayData(values);
  }

  /** Gives a value as Spark holds it, and adds it to the feature as TensorFlow should see it. */
  private static Object randomValue(Random random, DataType type, Feature.Builder feature) {
    boolean extreme = random.nextInt(5) == 0;
    long number =
        extreme
            ? EXTREME_LONGS[random.nextInt(EXTREME_LONGS.length)]
            : random.nextLong() >>> random.nextInt(64);
    float fraction =
        extreme ? EXTREME_FLOATS[random.nextInt(EXTREME_FLOATS.length)] : random.nextFloat();
    byte[] bytes = new byte[random.nextInt(extreme ? 200 : 20)];
    random.nextBytes(bytes);
    Object value =
        switch (type.simpleString()) {
          case "boolean" -> number % 2 == 0;
          case "tinyint" -> (byte) number;
          case "smallint" -> (short) number;
          case "int", "date" -> (int) number;
          case "float" -> fraction;
          case "double" -> extreme ? (double) fraction : random.nextGaussian();
          // A decimal that a float would change is refused.
          case "decimal(9,2)" -> Decimal.apply(number % 1_000_000, 9, 2);
          case "decimal(38,10)" ->
              Decimal.apply(BigDecimal.valueOf(number % (1 << 24) * 125, 3), 38, 10);
          case "string" -> UTF8String.fromBytes(bytes);
          case "binary" -> bytes;
          default -> number;
        };
    if (value instanceof Boolean flag) {
      feature.getInt64ListBuilder().addValue(flag ? 1 : 0);
    } else if (value instanceof Decimal decimal) {
      feature.getFloatListBuilder().addValue(Float.parseFloat(decimal.toString()));
    } else if (value instanceof Float || value instanceof Double) {
      feature.getFloatListBuilder().addValue(((Number) value).floatValue());
    } else if (value instanceof Number integer) {
      feature.getInt64ListBuilder().addValue(integer.longValue());
    } else {
      feature.getBytesListBuilder().addValue(ByteString.copyFrom(bytes));
    }
    return value;
  }
}
