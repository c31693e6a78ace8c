package io.tensorlane.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Converts a dataset from one random format to the next. Each row keeps its values and its split.
 */
@Tag("slow")
class ConversionModelTest extends CommandTestBase {
  private static final List<String> SUFFIXES =
      List.of("tfds", "lance", "parquet", "tfrecord", "tfrecord.gz", "csv", "jsonl");
  private static final String ROWS =
      "SELECT id, id % 2 = 0 even, IF(id % 5 = 0, NULL, concat('=', id)) note, date_from_unix_date(id) day,"
          + " array(array(float(id)), array()) boxes, map('k', array(id)) tags, named_struct('a', int(id)) s FROM range(60)";

  static IntStream seeds() {
    int first = Integer.getInteger("tensorlane.firstSeed", 0);
    return IntStream.range(first, first + Integer.getInteger("tensorlane.histories", 1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void rowsAndSplitsSurviveEachFormat(int seed) {
    Random random = new Random(seed);
    Dataset<Row> model = spark.sql(ROWS);
    String schema = model.schema().asNullable().toDDL();
    store(ROWS, "parquet", "start");
    List<String> suffixes = new ArrayList<>(SUFFIXES);
    Collections.shuffle(suffixes, random);
    String source = "~/first.tfds";
    succeeds(
        "convert",
        "~/start",
        source,
        "--split",
        "train=0.5,held_out=0.5",
        "--split-by",
        "id",
        "--seed",
        "" + seed);
    for (String suffix : suffixes) {
      List<String> command = new ArrayList<>(List.of("convert", source, "~/next." + suffix));
      if (source.matches(".*(csv|jsonl)")) {
        command.addAll(List.of("--schema", schema));
      }
      String dropped = "id <> " + random.nextInt(60);
      switch (random.nextInt(4)) {
        case 0 -> command.addAll(List.of("--shards", "2"));
        case 1 ->
            command.addAll(List.of("--shuffle", "--select", "id, even, note, day, boxes, tags, s"));
        case 2 -> {
          command.addAll(List.of("--where", dropped));
          model = model.where(dropped);
        }
        default -> {}
      }
      succeeds(command.toArray(String[]::new));
      source = "~/next." + suffix;
    }
    succeeds(
        "convert",
        source,
        "~/end.lance",
        source.matches(".*(csv|jsonl)") ? "--schema=" + schema : "--shuffle");
    assertThat(json(read("lance", "end.lance")))
        .as("%s", suffixes)
        .containsExactlyInAnyOrderElementsOf(
            json(
                model.selectExpr(
                    "*",
                    "IF(pmod(xxhash64(%dL, string(id)), 1000000000) < 5e8, 'held_out', 'train') split"
                        .formatted(seed))));
  }
}
