package io.tensorlane.deserializer.example;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.tensorlane.deserializer.inference.BytesAs;
import io.tensorlane.deserializer.inference.RecordSurveyor;
import io.tensorlane.format.DataException;
import io.tensorlane.format.tfrecord.NameMatching;
import io.tensorlane.format.tfrecord.RecordType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.params.provider.MethodSource;
import org.tensorflow.proto.SequenceExample;

/** Any bytes as a record: decoded whole and in part, validated, and surveyed. */
class ExampleFuzzer {
  static Stream<byte[]> seeds() {
    byte[] deepGroups = new byte[2 * 99];
    Arrays.fill(deepGroups, 0, 99, (byte) (5 << 3 | 3));
    Arrays.fill(deepGroups, 99, 2 * 99, (byte) (5 << 3 | 4));
    return Stream.concat(
        Stream.of(deepGroups),
        LongStream.range(0, 300)
            .mapToObj(seed -> new WireVariants(seed).record())
            .filter(record -> record.length < 4096));
  }

  @MethodSource("seeds")
  @FuzzTest(maxDuration = "10m")
  void givesProtobufsValuesOrATypedError(byte[] record) {
    if (record != null) {
      ProtobufOracle.assertSameValuesOrTypedError(record);
      SequenceExample parsed = ProtobufOracle.parseOrNull(record);
      checkOneColumn(record, parsed);
      checkInference(record, parsed);
    }
  }

  private static void checkOneColumn(byte[] record, SequenceExample parsed) {
    int column = record.length % ProtobufOracle.SCHEMA.length();
    try {
      UnsafeRow row = ProtobufOracle.deserializer(column).deserialize(record, 0, record.length);
      if (parsed != null) {
        assertThat(row).isEqualTo(ProtobufOracle.columnOf(parsed, column));
      }
    } catch (DataException allowed) {
      assertThat(allowed.getMessage()).isNotBlank();
    }
  }

  private static void checkInference(byte[] record, SequenceExample parsed) {
    RecordSurveyor surveyor = new RecordSurveyor(RecordType.SEQUENCE_EXAMPLE, BytesAs.AUTO);
    try {
      // The second time, it takes its shortcut for what it has seen.
      surveyor.survey(record, 0, record.length, "file", 0);
      surveyor.survey(record, 0, record.length, "file", 1);
      StructType schema = surveyor.summary().schema(NameMatching.EXACT, BytesAs.AUTO, false);
      if (parsed != null) {
        assertThat(schema.size())
            .isEqualTo(
                parsed.getContext().getFeatureCount()
                    + parsed.getFeatureLists().getFeatureListCount());
        assertThat(
                List.of(schema.fieldNames())
                    .containsAll(parsed.getContext().getFeatureMap().keySet()))
            .isTrue();
      }
    } catch (DataException allowed) {
      assertThat(allowed.getMessage()).isNotBlank();
    }
  }
}
