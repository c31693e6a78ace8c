package io.tensorlane.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Encoders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShardingTest extends CommandTestBase {
  @Test
  void theSameRowsAndSeedGiveTheSameFilesHoweverTheyAreRead() throws IOException {
    store("SELECT id, id % 7 AS x FROM range(0, 1003, 1, 1)", "tfrecord", "one");
    store("SELECT id, id % 7 AS x FROM range(1002, -1, -1, 5)", "lance", "five");
    succeeds("convert", "~/one", "~/a.tfrecord", "--shards", "4", "--shuffle", "--seed", "7");
    succeeds(
        "convert",
        "~/five",
        "~/b.tfrecord",
        "--shards",
        "4",
        "--seed",
        "7",
        "--conf",
        "spark.sql.files.maxPartitionBytes=1000");
    succeeds("convert", "~/one", "~/c.tfrecord", "--shards", "4", "--seed", "8");

    assertThat(files("a.tfrecord"))
        .map(file -> file.getFileName().toString())
        .containsExactly(
            "part-00000.tfrecord",
            "part-00001.tfrecord",
            "part-00002.tfrecord",
            "part-00003.tfrecord");
    for (Path shard : files("a.tfrecord")) {
      assertThat(shard)
          .hasSameBinaryContentAs(Path.of(path("b.tfrecord")).resolve(shard.getFileName()));
    }
    List<List<Long>> shards = shards("a.tfrecord");
    assertThat(shards).map(List::size).containsExactly(251, 251, 251, 250);
    assertThat(shards.stream().flatMap(List::stream).sorted()).isEqualTo(range(1003));
    assertThat(shards)
        .allSatisfy(
            ids ->
                assertThat(ids.stream().mapToLong(id -> id).average().orElseThrow())
                    .isBetween(440.0, 560.0));
    assertThat(shards("c.tfrecord").get(0).stream().filter(shards.get(0)::contains).count())
        .isBetween(35L, 95L);
  }

  @Test
  void equalRowsAreScatteredToo() throws IOException {
    store("SELECT id DIV 500 AS id FROM range(1000)", "parquet", "in");
    succeeds("convert", "~/in", "~/out.tfrecord", "--shuffle");
    List<Long> labels = shards("out.tfrecord").get(0);
    assertThat(labels).hasSize(1000);
    assertThat(
            IntStream.range(1, 1000).filter(i -> !labels.get(i).equals(labels.get(i - 1))).count())
        .isBetween(440L, 560L);
  }

  @Test
  void withoutAShuffleShardsKeepTheOrder() throws IOException {
    store("SELECT id FROM range(0, 100, 1, 7)", "lance", "in");
    succeeds("convert", "~/in", "~/out.tfrecord", "--shards", "3");
    assertThat(shards("out.tfrecord").stream().flatMap(List::stream)).isEqualTo(range(100));
    assertThat(shards("out.tfrecord")).map(List::size).containsExactly(34, 33, 33);
  }

  @ParameterizedTest
  @ValueSource(strings = {"tfrecord", "lance", "parquet"})
  void splitsAreExactAndDisjoint(String format) {
    store(TRAINING_ROWS, "parquet", "in");
    String[] command = {
      "convert",
      "~/in",
      "~/out",
      "--to",
      format,
      "--split",
      "train=0.9, test=.1",
      "--shards",
      "2",
      "--mode",
      "overwrite"
    };
    succeeds(command);
    assertThat(succeeds(command).err())
        .contains("train: 180 rows", "test: 20 rows", "Wrote 200 rows");
    assertThat(read(format, "out/test").count()).isEqualTo(20);
    assertThat(ids(read(format, "out/train").unionByName(read(format, "out/test"))))
        .isEqualTo(range(200));
    assertThat(
            read(format, "out/train")
                .select(format.equals("lance") ? "_fragid" : "_metadata.file_name")
                .distinct()
                .count())
        .isEqualTo(2);
  }

  @Test
  void copesWithFewerRowsThanShards() throws IOException {
    store("SELECT id FROM range(3)", "parquet", "in");
    succeeds("convert", "~/in", "~/few.tfrecord", "--shards", "8", "--split", "none=0.01,all=0.99");
    assertThat(shards("few.tfrecord/all")).map(List::size).containsExactly(1, 1, 1);
    assertThat(shards("few.tfrecord/none")).containsExactly(List.of());
    assertThat(succeeds("convert", "~/in", "~/no.lance", "--shuffle", "--where", "false").err())
        .contains("Wrote 0 rows");
    assertThat(read("lance", "no.lance").columns()).containsExactly("id");
  }

  private List<List<Long>> shards(String name) throws IOException {
    return files(name).stream()
        .map(
            file ->
                spark
                    .read()
                    .format("tfrecord")
                    .schema("id BIGINT")
                    .load(file.toString())
                    .as(Encoders.LONG())
                    .collectAsList())
        .toList();
  }
}
