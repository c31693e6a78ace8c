package io.tensorlane.deserializer.example;

import static io.tensorlane.deserializer.Examples.UNSET;
import static io.tensorlane.deserializer.Examples.bytes;
import static io.tensorlane.deserializer.Examples.floats;
import static io.tensorlane.deserializer.Examples.ints;
import static io.tensorlane.deserializer.Examples.record;
import static io.tensorlane.deserializer.Examples.steps;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.tensorlane.format.MalformedDataException;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.NameMatching;
import io.tensorlane.format.tfrecord.RecordLayout;
import io.tensorlane.format.tfrecord.RecordType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ExampleDeserializerTest {
  @Test
  void keptRowsShareNothingWithTheBufferOrEachOther() {
    String ddl = "id bigint, a string, b float, c array<bigint>";
    ExampleDeserializer deserializer = deserializer(ddl);
    byte[] buffer = new byte[200];
    List<InternalRow> kept = new ArrayList<>();
    for (byte[] record :
        List.of(
            record("id", ints(1), "a", bytes("p"), "b", floats(1.5f)),
            record("id", ints(2), "c", ints(7, 8)),
            record("id", ints(3), "a", bytes("q")),
            record())) {
      System.arraycopy(record, 0, buffer, 0, record.length);
      kept.add(deserializer.deserialize(buffer, 0, record.length));
      Arrays.fill(buffer, (byte) 0x55);
    }

    assertThat(kept)
        .containsExactly(
            unsafe(ddl, 1L, text("p"), 1.5f, null),
            unsafe(ddl, 2L, null, null, array(7L, 8L)),
            unsafe(ddl, 3L, text("q"), null, null),
            unsafe(ddl, null, null, null, null));
  }

  @Test
  void aHugeRowIsNotOverwrittenByTheNext() {
    ExampleDeserializer deserializer = deserializer("v string");
    String huge = "x".repeat(5 << 20);
    UnsafeRow first = read(deserializer, record("v", bytes(huge)));
    UnsafeRow second = read(deserializer, record("v", bytes("y")));

    assertThat(List.of(first, second))
        .isEqualTo(List.of(unsafe("v string", text(huge)), unsafe("v string", text("y"))));
  }

  static Stream<Arguments> conversions() {
    return Stream.of(
        arguments("boolean", ints(1), true),
        arguments("tinyint", ints(-128), (byte) -128),
        arguments("smallint", ints(-32768), (short) -32768),
        arguments("int", ints(-1), -1),
        arguments("date", ints(-719162), -719162),
        arguments("timestamp", ints(-5), -5L),
        arguments("timestamp_ntz", ints(Long.MAX_VALUE), Long.MAX_VALUE),
        arguments("double", floats(0.1f), (double) 0.1f),
        arguments("double", ints(1L << 53), 0x1p53),
        arguments("double", ints(Long.MIN_VALUE), -0x1p63),
        arguments("decimal(4,2)", floats(0.125f), decimal("0.13", 4)),
        arguments("decimal(4,2)", floats(-0.125f), decimal("-0.13", 4)),
        arguments("decimal(38,2)", ints(Long.MIN_VALUE), decimal("-9223372036854775808.00", 38)),
        arguments("decimal(38,2)", ints(1), decimal("1.00", 38)),
        arguments("decimal(38,2)", UNSET, null),
        arguments("string", bytes("\377\0"), UTF8String.fromBytes(new byte[] {-1, 0})),
        arguments("void", ints(1, 2), null),
        arguments("bigint", ints(), null),
        arguments("bigint", bytes(), null),
        arguments("array<bigint>", UNSET, null),
        arguments("array<float>", bytes(), array()),
        arguments("array<boolean>", ints(1, 0, 1), array(true, false, true)),
        arguments("array<smallint>", ints(1, -2, 3), array((short) 1, (short) -2, (short) 3)),
        arguments("array<double>", ints(1, 2), array(1.0, 2.0)),
        arguments(
            "array<decimal(20,1)>",
            floats(1.25f, -2f),
            array(decimal("1.3", 20), decimal("-2.0", 20))),
        arguments("array<int>", steps(ints(1), UNSET, ints(3)), array(1, null, 3)),
        arguments("array<string>", steps(bytes("a"), bytes()), array(text("a"), null)),
        arguments(
            "array<array<int>>",
            steps(ints(1, 2), UNSET, ints()),
            array(array(1, 2), array(), array())),
        arguments("array<array<int>>", steps(), array()));
  }

  @ParameterizedTest
  @MethodSource("conversions")
  void convertsToTheColumnsType(String type, Object stored, Object expected) {
    assertThat(read("v " + type, record("v", stored))).isEqualTo(unsafe("v " + type, expected));
  }

  static Stream<Arguments> refusals() {
    return Stream.of(
        arguments("bigint", ints(1, 2), "2 values"),
        arguments("float", floats(1f, 2f), "array<float>"),
        arguments("string", bytes("a", "b"), "2 values"),
        arguments("boolean", ints(2), "value 2"),
        arguments("tinyint", ints(128), "value 128"),
        arguments("smallint", ints(-32769), "value -32769"),
        arguments("int", ints(1L << 40), "1099511627776"),
        arguments("date", ints(1L << 31), "2147483648"),
        arguments("array<int>", ints(1, 1L << 31), "2147483648"),
        arguments("double", ints((1L << 53) + 1), "9007199254740993"),
        arguments("double", ints(Long.MAX_VALUE), "exactly"),
        arguments("decimal(3,2)", floats(9.999f), "out of the range"),
        arguments("decimal(10,2)", floats(Float.NaN), "NaN"),
        arguments("float", ints(1), "int64_list"),
        arguments("bigint", floats(1f), "float_list"),
        arguments("array<bigint>", bytes("1"), "bytes_list"),
        arguments("string", ints(1), "int64_list"),
        arguments("bigint", steps(ints(1)), "feature list"),
        arguments("array<bigint>", steps(ints(1, 2)), "array<array<bigint>>"),
        arguments("array<array<bigint>>", ints(1), "plain feature"));
  }

  @ParameterizedTest
  @MethodSource("refusals")
  void refusesToDropOrChangeAValue(String type, Object stored, String cause) {
    assertThatThrownBy(() -> read("v " + type, record("v", stored)))
        .isInstanceOf(UnfitDataException.class)
        .hasMessageContainingAll("feature 'v'", cause);
  }

  @Test
  void anUnwantedFeatureIsNotDecoded() {
    byte[] record = record("keep", ints(1), "broken", ints(5));
    record[record.length - 1] |= (byte) 0x80;

    assertThat(read("keep bigint", record).getLong(0)).isEqualTo(1);
    assertThatThrownBy(() -> read("broken bigint", record))
        .isInstanceOf(MalformedDataException.class)
        .hasMessageContaining("feature 'broken'");
  }

  @Test
  void readsStructsFromFlattenedNames() {
    String ddl =
        "s struct<a int, t struct<b string>, d decimal(30,0)>, boxes array<struct<x float, tag"
            + " string, late int>>";
    byte[] record =
        record(
            "s/a", ints(1), "boxes/x", floats(1f, 2f), "boxes/tag", steps(bytes("p"), bytes("q")));

    assertThat(read(ddl, record))
        .isEqualTo(
            unsafe(
                ddl,
                row(1, null, null),
                array(row(1f, text("p"), null), row(2f, text("q"), null))));
    assertThat(read(ddl, record())).isEqualTo(unsafe(ddl, null, null));
    assertThatThrownBy(() -> read(ddl, record("boxes/x", floats(1f), "boxes/tag", bytes("p", "q"))))
        .hasMessageContainingAll("boxes/x", "boxes/tag");
  }

  @Test
  void aFlatColumnLeavesTheFeatureListToItsListColumn() {
    String ddl = "v array<int>, `v#list` array<array<int>>";
    assertThat(read(ddl, record("v", steps(ints(1)))))
        .isEqualTo(unsafe(ddl, null, array(array(1))));
  }

  @Test
  void matchesNamesInAnyCaseButRefusesTwoSpellings() {
    ExampleDeserializer deserializer = deserializer("Label bigint");

    assertThat(read(deserializer, record("LABEL", ints(4), "x", ints(1), "X", ints(2))).getLong(0))
        .isEqualTo(4);
    assertThatThrownBy(() -> read(deserializer, record("label", ints(5))))
        .hasMessageContainingAll("'LABEL'", "'label'", "spark.sql.caseSensitive");
  }

  @ParameterizedTest
  @CsvSource({
    "rank, RAN\u212a",
    "kind, \u212aind",
    "größe, GRÖßE",
    "été, ÉTÉ",
    "x_1, X_1",
    "'', ''"
  })
  void findsAFeatureByAnySpellingOfItsName(String column, String feature) {
    assertThat(
            read("`" + column + "` bigint", record("other", ints(1), feature, ints(7))).getLong(0))
        .isEqualTo(7);
  }

  @Test
  void staysRightWhenKeysNeverRepeat() {
    ExampleDeserializer deserializer = deserializer("id bigint");
    for (int i = 0; i < 300_000; i++) {
      assertThat(read(deserializer, record("user_" + i, ints(-1), "id", ints(i))).getLong(0))
          .isEqualTo(i);
    }
  }

  @Test
  void findsThousandsOfFeaturesInAnyOrder() {
    List<String> names =
        IntStream.range(0, 3000)
            .mapToObj(i -> i % 7 == 0 ? "alike_in_%04d_both_ends".formatted(i) : "f" + i)
            .toList();
    ExampleDeserializer deserializer = deserializer(String.join(" bigint, ", names) + " bigint");
    List<Integer> order = new ArrayList<>(IntStream.range(0, names.size()).boxed().toList());
    Random random = new Random(1);
    for (int round = 0; round < 20; round++) {
      if (round > 15) {
        Collections.shuffle(order, random);
      }
      Long[] expected = new Long[names.size()];
      List<Object> features = new ArrayList<>();
      for (int column : order) {
        if (round < 10 || random.nextInt(5) > 0) {
          expected[column] = random.nextLong();
          features.addAll(List.of(names.get(column), ints(expected[column])));
        }
      }
      UnsafeRow row = read(deserializer, record(features.toArray()));

      assertThat(
              IntStream.range(0, names.size())
                  .mapToObj(i -> row.isNullAt(i) ? null : row.getLong(i)))
          .containsExactly(expected);
    }
  }

  @Test
  void refusesDeeplyNestedGroupsWithoutOverflowingTheStack() {
    byte[] groups = new byte[1 << 20];
    Arrays.fill(groups, (byte) (5 << 3 | 3));
    assertThatThrownBy(() -> read("id bigint", groups))
        .isInstanceOf(MalformedDataException.class)
        .hasMessageContaining("nested");
  }

  private static ExampleDeserializer deserializer(String ddl) {
    StructType schema = StructType.fromDDL(ddl);
    return new ExampleDeserializer(
        new RecordLayout(schema, NameMatching.IGNORE_CASE),
        IntStream.range(0, schema.length()).toArray(),
        RecordType.SEQUENCE_EXAMPLE,
        new Spellings());
  }

  private static UnsafeRow read(String ddl, byte[] record) {
    return read(deserializer(ddl), record);
  }

  private static UnsafeRow read(ExampleDeserializer deserializer, byte[] record) {
    return deserializer.deserialize(record, 0, record.length);
  }

  /** Spark's own layout of these values. Unsafe rows are equal when their bytes are. */
  private static UnsafeRow unsafe(String ddl, Object... values) {
    return UnsafeProjection.create(StructType.fromDDL(ddl)).apply(row(values)).copy();
  }

  private static InternalRow row(Object... values) {
    return new GenericInternalRow(values);
  }

  private static ArrayData array(Object... values) {
    return new GenericArrayData(values);
  }

  private static UTF8String text(String value) {
    return UTF8String.fromString(value);
  }

  private static Decimal decimal(String value, int precision) {
    BigDecimal number = new BigDecimal(value);
    return Decimal.apply(number, precision, number.scale());
  }
}
