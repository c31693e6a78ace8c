package io.tensorlane.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SplitsTest extends CommandTestBase {
  @Test
  @Tag("smoke")
  void aKeyKeepsItsSplitAsRowsColumnsAndTypesChange() {
    store("SELECT id, int(id % 100) user, 'x' note FROM range(300)", "parquet", "a.parquet");
    store("SELECT id + 1000 id, double(id % 200) user FROM range(400)", "parquet", "b.parquet");
    succeeds(
        "convert",
        "~/a.parquet",
        "~/a.tfrecord",
        "--split",
        "train=0.9,test=0.1",
        "--split-by",
        "user",
        "--select",
        "id");
    succeeds(
        "convert",
        "~/b.parquet",
        "~/b.lance",
        "--split",
        "test=0.1,validation=0.1,train=0.8",
        "--split-by",
        "user",
        "--shards",
        "2");

    // By the formula in the docs.
    List<Long> held =
        ids(spark.range(100).where("pmod(xxhash64(0L, string(id)), 1000000000) < 1e8").toDF());
    assertThat(held).hasSizeBetween(5, 15);
    assertThat(read("tfrecord", "a.tfrecord/test").columns()).containsExactly("id");
    assertThat(ids(read("tfrecord", "a.tfrecord/test")))
        .isEqualTo(range(300).stream().filter(id -> held.contains(id % 100)).toList());
    assertThat(read("tfrecord", "a.tfrecord/train").count()).isEqualTo(300 - 3 * held.size());
    assertThat(
            ids(read("lance", "b.lance/test").selectExpr("user id").where("id < 100").distinct()))
        .isEqualTo(held);
  }

  @Test
  void eachLabelKeepsItsShare() {
    store(
        "SELECT id, id div 2 user, IF(id < 20, 'rare', IF(id < 60, NULL, 'usual')) label FROM range(200)",
        "parquet",
        "a.parquet");
    for (String key : List.of("--seed=3", "--split-by=user")) {
      succeeds(
          "convert",
          "~/a.parquet",
          "~/out.parquet",
          "--mode",
          "overwrite",
          "--split",
          "train=0.9,test=0.1",
          "--stratify-by",
          "label",
          key);
      Dataset<Row> test = read("parquet", "out.parquet/test");
      assertThat(json(test.groupBy("label").count()))
          .containsExactlyInAnyOrder(
              "{'label':'rare','count':2}", "{'count':4}", "{'label':'usual','count':14}");
      assertThat(read("parquet", "out.parquet/train").count()).isEqualTo(180);
    }
    assertThat(read("parquet", "out.parquet/test").select("user").distinct().count()).isEqualTo(10);
    assertThat(fails(2, "convert", "~/a.parquet", "~/b.lance", "--split-by", "user"))
        .contains("need --split");
    assertThat(
            fails(
                2,
                "convert",
                "~/a.parquet",
                "~/b.lance",
                "--split",
                "a=0.5,b=0.5",
                "--split-by",
                "usr"))
        .contains("--split-by", "usr");
  }

  @Test
  void aSourcesOwnSplitsAreNeverMixedUnasked() {
    store("SELECT id, 1 other FROM range(8)", "parquet", "in/train");
    store("SELECT id, 1 other FROM range(8, 10)", "parquet", "in/test");
    succeeds("convert", "~/in", "~/a.lance", "--select", "id");
    assertThat(ids(read("lance", "a.lance").where("split = 'test'"))).containsExactly(8L, 9L);

    assertThat(fails(2, "convert", "~/a.lance", "~/b.parquet", "--split", "x=0.5,y=0.5"))
        .contains("[test, train]", "--no-splits");
    succeeds(
        "convert",
        "~/a.lance",
        "~/b.parquet",
        "--split",
        "x=0.5,y=0.5",
        "--where",
        "split = 'train'");
    assertThat(ids(read("parquet", "b.parquet/*"))).isEqualTo(range(8));
    succeeds("convert", "~/in", "~/c.parquet", "--no-splits");
    assertThat(ids(read("parquet", "c.parquet"))).isEqualTo(range(10));
    assertThat(fails(2, "convert", "~/in", "~/c.parquet", "--mode", "append"))
        .contains("--no-splits");
    assertThat(fails(2, "convert", "~/c.parquet", "~/b.parquet", "--mode", "append"))
        .contains("would be in none");
    succeeds("convert", "~/in", "~/e.parquet", "--partition-by", "split");
    assertThat(fails(2, "convert", "~/e.parquet", "~/f.lance", "--split", "x=0.5,y=0.5"))
        .contains("[test, train]");
    succeeds("convert", "~/in", "~/d.tfrecord", "--read-option", "split=test");
    assertThat(json(read("tfrecord", "d.tfrecord")))
        .containsExactlyInAnyOrder("{'id':8,'other':1}", "{'id':9,'other':1}");
  }
}
