package io.tensorlane.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("smoke")
class DescribeTest extends CommandTestBase {
  @ParameterizedTest
  @ValueSource(strings = {"tfrecord", "lance", "parquet", "json"})
  void schemaCountsPresenceAndLengths(String format) {
    store(TRAINING_ROWS, format, "in");
    assertThat(succeeds("schema", "~/in").out())
        .containsPattern("country +string +75.0% +2 +2\\R")
        .containsPattern("items +array<bigint> +100% +1 +5\\R")
        .containsPattern("id +bigint +100% +- +-\\R")
        .contains("200 rows");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ddl", "json"})
  void aPrintedSchemaCanBeUsedAgain(String form) {
    store("SELECT 1L AS `a.b``c`, array(1.5F, 2F) AS `image/x, y`", "tfrecord", "in");
    String schema = succeeds("schema", "~/in", "--as", form).out();
    succeeds("convert", "~/in", "~/out.parquet", "--schema", schema);
    assertThat(json(read("parquet", "out.parquet")))
        .containsExactly("{'a.b`c':1,'image/x, y':[1.5,2.0]}");
  }

  @Test
  void theSpecIsRaggedWhereLengthsVary() {
    store(TRAINING_ROWS, "lance", "in");
    assertThat(succeeds("schema", "~/in", "--as", "tensorflow").out())
        .contains(
            "\"label\": tf.io.FixedLenFeature([], tf.int64),",
            "\"country\": tf.io.FixedLenFeature([], tf.string, default_value=b\"\"),",
            "\"items\": tf.io.RaggedFeature(tf.int64),",
            "\"embedding\": tf.io.FixedLenFeature([3], tf.float32),");
  }

  @Test
  void theSpecLeavesOutWhatIsNoParsableFeature() {
    store("SELECT 1L AS id, 1L AS mixed", "tfrecord", "in/day=1");
    store("SELECT 2L AS id, 0.5F AS mixed", "tfrecord", "in/day=2");
    Result result = succeeds("schema", "~/in", "--as", "tensorflow");
    assertThat(result.out()).contains("\"id\"").doesNotContain("mixed", "day");
    assertThat(result.err()).contains("'mixed' is left out");
  }

  @Test
  void showAbbreviatesInsideStructsAndMaps() {
    store(
        "SELECT named_struct('v', sequence(1, 9)) AS s, map('k', binary(repeat('a', 99))) AS m",
        "lance",
        "in");
    Result result = succeeds("show", "~/in");
    assertThat(result.out())
        .contains("{[1, 2, 3, ... (9 values)]}", "[k -> 0x616161616161... (99 bytes)]");
    assertThat(result.err()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"tfrecord", "json"})
  void showSaysWhenItSamples(String format) {
    store(
        "SELECT id, repeat('x', 1000) AS text, IF(id = 39999, 1L, NULL) AS rare FROM range(0,"
            + " 40000, 1, 1)",
        format,
        "in");
    Result result = succeeds("show", "~/in", "-n", "1", "--read-option", "storedSchema=false");
    assertThat(result.err()).contains("from a sample");
    assertThat(result.out()).contains("text").doesNotContain("rare");
    assertThat(succeeds("schema", "~/in").out()).containsPattern("rare +bigint +<0.1%");
  }

  @Test
  void everyCommandHasHelpWithExamples() {
    for (String command : List.of("convert", "schema", "show", "verify")) {
      assertThat(succeeds(command, "--help").out())
          .contains("Examples:", "  tensorlane " + command + " ", "Exit codes:");
      fails(2, command);
    }
  }
}
