package io.tensorlane.tfrecord;

import static io.tensorlane.tfrecord.ReferenceFiles.example;
import static io.tensorlane.tfrecord.ReferenceFiles.frames;
import static io.tensorlane.tfrecord.ReferenceFiles.framesWithIds;
import static io.tensorlane.tfrecord.ReferenceFiles.withId;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.tensorflow.proto.Example;

class SchemaInferenceTest extends SparkTestBase {
  @ParameterizedTest
  @EnumSource
  void seesEveryRecordOfEveryFile(Route route) throws IOException {
    use(route);
    splitInto(1000);
    Files.write(folder.resolve("0-empty"), new byte[0]);
    Files.writeString(folder.resolve("dataset_info.json"), "{\"name\": \"toy\"}");
    Files.write(
        folder.resolve("a"),
        frames(example("v: int64_list { value: 1 }", "w: int64_list { value: 16777217 }")));
    Files.write(folder.resolve("b"), framesWithIds(300));
    Example last =
        example(
            "v: int64_list { value: [2, 3] }",
            "w: float_list { value: 0.5 }",
            "jpeg: bytes_list { value: '\\377' }");
    Files.write(folder.resolve("b"), frames(last), java.nio.file.StandardOpenOption.APPEND);

    assertThat(load().schema())
        .isEqualTo(StructType.fromDDL("id bigint, jpeg binary, v array<bigint>, w double"));
    assertThat(json(load().where("id IS NULL")))
        .containsExactlyInAnyOrder(
            "{'v':[1],'w':1.6777217E7}", "{'jpeg':'/w==','v':[2,3],'w':0.5}");
  }

  @Test
  void aSampleReadsTheHeadsOfFilesSpreadOverTheInput() throws IOException {
    for (int i = 0; i < 9; i++) {
      Example first = example("head_" + i + ": int64_list { value: 1 }");
      Files.write(
          folder.resolve("shard-" + i),
          frames(first, withId(1), withId(2), example("rare: float_list { value: 1 }")));
    }

    assertThat(infer("inferenceBytes", "100").fieldNames())
        .containsExactly("head_0", "head_8", "id");
    assertThat(infer("inferenceBytes", "1 MiB").fieldNames()).hasSize(11).contains("rare");
    assertThat(infer("inferenceBytes", "ALL").fieldNames()).hasSize(11);
  }

  @Test
  void optionsChooseArraysAndTheTypeOfBytes() {
    append("SELECT 1 n, 'text' s, X'ff' x");

    assertThat(infer("inferArrays", "true"))
        .isEqualTo(StructType.fromDDL("n array<bigint>, s array<string>, x array<binary>"));
    assertThat(infer("bytesAs", "binary"))
        .isEqualTo(StructType.fromDDL("n bigint, s binary, x binary"));
    assertThat(infer("bytesAs", "string"))
        .isEqualTo(StructType.fromDDL("n bigint, s string, x string"));
  }

  @Test
  void aClashNamesTheFeatureAndBothFiles() throws IOException {
    Files.write(folder.resolve("old"), frames(withId(1), example("zip: int64_list { value: 1 }")));
    Files.write(folder.resolve("new"), frames(example("zip: bytes_list { value: 'N1' }")));

    assertThatThrownBy(this::load)
        .hasMessageContainingAll("'zip'", "old at byte offset 31", "new at byte offset 0");
  }

  @Test
  void filesWithoutRecordsHaveOnlyAStoredOrAGivenSchema() throws IOException {
    append("SELECT id FROM range(0)");

    assertThat(dataFiles(folder)).hasSize(1);
    assertThat(load().columns()).containsExactly("id");
    assertThatThrownBy(() -> infer("storedSchema", "false"))
        .hasMessageContaining("UNABLE_TO_INFER_SCHEMA");
    assertThat(load("id bigint").count()).isZero();
  }

  private StructType infer(String option, String value) {
    return reader().option(option, value).load(folder.toString()).schema();
  }
}
