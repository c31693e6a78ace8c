package io.tensorlane.deserializer.inference;

import static io.tensorlane.deserializer.Examples.UNSET;
import static io.tensorlane.deserializer.Examples.bytes;
import static io.tensorlane.deserializer.Examples.floats;
import static io.tensorlane.deserializer.Examples.ints;
import static io.tensorlane.deserializer.Examples.record;
import static io.tensorlane.deserializer.Examples.steps;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.google.protobuf.ByteString;
import io.tensorlane.format.tfrecord.NameMatching;
import io.tensorlane.format.tfrecord.RecordType;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class InferenceTest {
  static Stream<Arguments> types() {
    return Stream.of(
        arguments(ints(1), UNSET, "bigint"),
        arguments(ints(1), ints(), "bigint"),
        arguments(ints(1), bytes(), "bigint"),
        arguments(ints(1), ints(1, 2), "array<bigint>"),
        arguments(floats(1f), floats(2f), "float"),
        arguments(floats(), UNSET, "array<float>"),
        arguments(ints(1), floats(1f), "double"),
        arguments(ints(1, 2), floats(1f), "array<double>"),
        arguments(bytes("plain ascii text \305\274"), bytes(""), "string"),
        arguments(bytes("ok"), bytes("ok", "long enough to pass a word \305"), "array<binary>"),
        arguments(bytes("ok"), bytes("\355\240\200"), "binary"),
        arguments(UNSET, UNSET, "string"),
        arguments(steps(ints(1)), steps(), "array<array<bigint>>"),
        arguments(steps(UNSET), steps(), "array<array<string>>"));
  }

  @ParameterizedTest
  @MethodSource("types")
  void infersTheSameTypeInEitherOrder(Object one, Object other, String type) {
    assertThat(infer(record("v", one), record("v", other)))
        .isEqualTo(StructType.fromDDL("v " + type));
    assertThat(infer(record("v", other), record("v", one)))
        .isEqualTo(StructType.fromDDL("v " + type));
  }

  @Test
  void sortsColumnsAndSeparatesAFeatureListFromAFeatureOfItsName() {
    assertThat(infer(record("z", ints(1), "a", ints(1)), record("a", steps(floats(1f)))))
        .isEqualTo(StructType.fromDDL("a bigint, `a#list` array<array<float>>, z bigint"));
  }

  @Test
  void aTaskNoticesAnOddValueAfterPlainOnes() {
    byte[] plain =
        record("a", ints(1), "b", floats(1f), "c", bytes("x"), "d", bytes("x"), "e", ints(1));
    byte[] odd =
        record(
            "a",
            ints(1, 2),
            "b",
            floats(1f, 2f),
            "c",
            bytes("x", "y"),
            "d",
            bytes("12345678\377"),
            "e",
            floats(1f));
    RecordSurveyor surveyor = new RecordSurveyor(RecordType.EXAMPLE, BytesAs.AUTO);
    Stream.of(plain, plain, odd)
        .forEach(record -> surveyor.survey(record, 0, record.length, "file", 0));

    assertThat(surveyor.summary().schema(NameMatching.EXACT, BytesAs.AUTO, false).simpleString())
        .isEqualTo("struct<a:array<bigint>,b:array<float>,c:array<string>,d:binary,e:double>");
  }

  @Test
  void onlyTheLastDuplicateCounts() {
    byte[] joined =
        ByteString.copyFrom(record("v", bytes("a", "b")))
            .concat(ByteString.copyFrom(record("v", ints(1))))
            .toByteArray();
    assertThat(infer(joined)).isEqualTo(StructType.fromDDL("v bigint"));
  }

  @Test
  void namesBothPlacesOfAClash() {
    assertThatThrownBy(() -> infer(record("zip", ints(1)), record("zip", bytes("x"))))
        .hasMessageContainingAll(
            "'zip'", "numbers in file0 at byte offset 0", "bytes in file1 at byte offset 100");
  }

  @Test
  void refusesTwoSpellingsUnlessCaseMatters() {
    DataSummary summary = survey(record("id", ints(1)), record("ID", ints(1)));

    assertThat(summary.schema(NameMatching.EXACT, BytesAs.AUTO, false).fieldNames())
        .containsExactly("ID", "id");
    assertThatThrownBy(() -> summary.schema(NameMatching.IGNORE_CASE, BytesAs.AUTO, false))
        .hasMessageContainingAll("'ID'", "'id'", "spark.sql.caseSensitive");
  }

  @Test
  void suggestsByteArrayForRecordsThatAreNoExamples() {
    assertThatThrownBy(() -> infer(record()))
        .hasMessageContainingAll("file0", "recordType=ByteArray");
    assertThatThrownBy(() -> infer("plain text".getBytes(UTF_8)))
        .hasMessageContaining("recordType=ByteArray");
  }

  @Test
  void refusesMoreThanAHundredThousandFeatures() {
    Object[] features =
        IntStream.range(0, 100_000).boxed().flatMap(i -> Stream.of("f" + i, UNSET)).toArray();

    assertThat(infer(record(features)).length()).isEqualTo(100_000);
    assertThatThrownBy(() -> infer(record(features), record("one more", UNSET)))
        .hasMessageContaining("100,000");
  }

  private static StructType infer(byte[]... records) {
    return survey(records).schema(NameMatching.IGNORE_CASE, BytesAs.AUTO, false);
  }

  /** Each record is met by another task, in another file. */
  private static DataSummary survey(byte[]... records) {
    DataSummary merged = new DataSummary();
    for (int i = 0; i < records.length; i++) {
      RecordSurveyor surveyor = new RecordSurveyor(RecordType.SEQUENCE_EXAMPLE, BytesAs.AUTO);
      surveyor.survey(records[i], 0, records[i].length, "file" + i, 100L * i);
      merged.merge(surveyor.summary());
    }
    return merged;
  }
}
