package io.tensorlane.serializer.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.google.protobuf.TextFormat;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.tfrecord.NameMatching;
import io.tensorlane.format.tfrecord.RecordLayout;
import io.tensorlane.format.tfrecord.RecordType;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.tensorflow.proto.Example;
import org.tensorflow.proto.SequenceExample;

class ExampleSerializerTest {
  @Test
  void flattensStructsAndLeavesOutNulls() throws IOException {
    String ddl =
        "s struct<a int, t struct<b float>, gone int>, none struct<a int>, nothing void, boxes"
            + " array<struct<x int, y int>>";
    InternalRow row = row(row(1, row(2f), null), null, null, array(row(3, 4), row(5, 6)));

    assertThat(Example.parseFrom(Written.record(serializer(ddl, RecordType.EXAMPLE), row)))
        .isEqualTo(
            TextFormat.parse(
                """
                features {
                  feature { key: "s/a" value { int64_list { value: 1 } } }
                  feature { key: "s/t/b" value { float_list { value: 2 } } }
                  feature { key: "boxes/x" value { int64_list { value: [3, 5] } } }
                  feature { key: "boxes/y" value { int64_list { value: [4, 6] } } }
                }\
                """,
                Example.class));
  }

  @Test
  void writesNamedArraysAndListColumnsAsFeatureLists() throws IOException {
    String ddl = "v int, `v#list` array<array<int>>, flat array<int>, events array<struct<at int>>";
    ExampleSerializer serializer = serializer(ddl, RecordType.SEQUENCE_EXAMPLE, "FLAT", "events");

    assertThat(
            SequenceExample.parseFrom(
                Written.record(serializer, row(1, array(array(2, 3)), array(4, 5), array(row(6))))))
        .isEqualTo(
            TextFormat.parse(
                """
                context { feature { key: "v" value { int64_list { value: 1 } } } }
                feature_lists {
                  feature_list { key: "v" value { feature { int64_list { value: [2, 3] } } } }
                  feature_list {
                    key: "flat"
                    value { feature { int64_list { value: 4 } } feature { int64_list { value: 5 } } }
                  }
                  feature_list { key: "events/at" value { feature { int64_list { value: 6 } } } }
                }\
                """,
                SequenceExample.class));
  }

  static Stream<Arguments> unwritableValues() {
    Object[] nullInSecondWord = new Object[70];
    Arrays.fill(nullInSecondWord, 0, 69, 1f);
    return Stream.of(
        arguments("double", 1e39, "1.0E39"),
        arguments("array<double>", array(1.0, -Double.MAX_VALUE), "too large"),
        arguments("array<bigint>", array(1L, null), "element 1 is null"),
        arguments("array<float>", array(nullInSecondWord), "element 69 is null"),
        arguments("array<string>", array((Object) null), "element 0 is null"),
        arguments("array<array<int>>", array(array(1), null), "element 1 is null"),
        arguments("array<array<int>>", array(array(1, 2, null)), "element 2 is null"),
        arguments("array<struct<a int>>", array(row(1), null), "element 1 is null"),
        arguments("array<struct<a int>>", array(row((Object) null)), "element 0 is null"));
  }

  @ParameterizedTest
  @MethodSource("unwritableValues")
  void refusesAValueThatItWouldChange(String type, Object value, String cause) {
    ExampleSerializer serializer = serializer("v " + type, RecordType.SEQUENCE_EXAMPLE);
    for (InternalRow row :
        List.of(
            row(value),
            UnsafeProjection.create(StructType.fromDDL("v " + type)).apply(row(value)))) {
      assertThatThrownBy(() -> Written.record(serializer, row))
          .isInstanceOf(UnfitDataException.class)
          .hasMessageContainingAll("column 'v", cause);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "v struct<m array<struct<>>> | v/m",
        "v array<void> | Cast",
        "v map<string,int>, `v/key` int | Rename",
        "v struct<a int>, `v/a` int | Rename"
      })
  void refusesASchemaThatAnExampleCannotHold(String ddl, String remedy) {
    assertThatThrownBy(() -> serializer(ddl, RecordType.EXAMPLE))
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll("'v", remedy);
  }

  @Test
  void refusesFeatureListsThatCannotBeWritten() {
    assertThatThrownBy(
            () ->
                serializer(
                    "v array<int>, `v#list` array<array<int>>", RecordType.SEQUENCE_EXAMPLE, "v"))
        .hasMessageContaining("both the feature list 'v'");
    String ddl = "id int, v array<int>";
    assertThatThrownBy(() -> serializer(ddl, RecordType.SEQUENCE_EXAMPLE, "id"))
        .hasMessageContainingAll("featureLists", "'id'", "[v]");
    assertThatThrownBy(() -> serializer(ddl, RecordType.SEQUENCE_EXAMPLE, "w"))
        .hasMessageContaining("'w'");
    assertThatThrownBy(() -> serializer(ddl, RecordType.EXAMPLE, "v"))
        .hasMessageContaining("recordType=SequenceExample");
  }

  private static ExampleSerializer serializer(String ddl, RecordType type, String... featureLists) {
    return new ExampleSerializer(
        new RecordLayout(StructType.fromDDL(ddl), NameMatching.IGNORE_CASE),
        type,
        List.of(featureLists));
  }

  private static InternalRow row(Object... values) {
    return new GenericInternalRow(values);
  }

  private static ArrayData array(Object... values) {
    return new GenericArrayData(values);
  }
}
