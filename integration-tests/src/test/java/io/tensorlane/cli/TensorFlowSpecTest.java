package io.tensorlane.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.support.Python;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Python's TensorFlow parses the data with the code that {@code schema} prints. */
@EnabledIfSystemProperty(named = Python.PROPERTY, matches = ".+")
class TensorFlowSpecTest extends CommandTestBase {
  private static final String FEATURES =
      "id, id = 1 AS flag, IF(id = 0, 'x', NULL) AS `a.\"\\\n"
          + "😀`, sequence(0L, id) AS ragged, IF(id = 0, array(1.5D, 2), NULL) AS pair,"
          + " slice(array(7L), 1, id) AS sometimes_empty, named_struct('x', id) AS s,"
          + " array(named_struct('k', id)) AS list";
  private static final String PARSED =
      "'a.\"\\\\\\n"
          + "\\U0001f600': [b'x', b''], 'flag': [0, 1], 'id': [0, 1], 'list/k': [[0], [1]], 'pair':"
          + " [[1.5, 2.0], [0.0, 0.0]], 'ragged': [[0], [0, 1]], 's/x': [0, 1], 'sometimes_empty':"
          + " [[], [7]]";

  @Test
  void parsesExamplesAndSequenceExamples() throws Exception {
    export("flat", FEATURES);
    export(
        "nested",
        "id, array(array(id, 1), array(2L, 3)) AS grid, IF(id = 0, array(array(1), array(),"
            + " array(2, 3)), NULL) AS steps");
    String sequences =
        "{'grid': [[[0, 1], [2, 3]], [[1, 1], [2, 3]]], 'id': [0, 1], 'steps': [[[1], [], [2, 3]],"
            + " []]}";
    assertThat(
            Python.run(
                    folder,
                    "parse_with_spec.py",
                    path("flat.lance.py"),
                    path("flat.tfrecord"),
                    path("flat.tfrecord.py"),
                    path("flat.tfrecord"),
                    path("nested.lance.py"),
                    path("nested.tfrecord"),
                    path("nested.tfrecord.py"),
                    path("nested.tfrecord"))
                .lines())
        .containsExactly(
            "{" + PARSED + "}",
            "{" + PARSED.replace("k': [[0], [1]]", "k': [0, 1]") + "}",
            sequences,
            sequences);
  }

  private void export(String name, String columns) throws IOException {
    store("SELECT " + columns + " FROM range(0, 2, 1, 1)", "parquet", name);
    succeeds("convert", "~/" + name, "~/" + name + ".lance");
    succeeds("convert", "~/" + name + ".lance", "~/" + name + ".tfrecord");
    for (String data : List.of(name + ".lance", name + ".tfrecord")) {
      storeText(data + ".py", succeeds("schema", "~/" + data, "--as", "tensorflow").out());
    }
  }
}
