package io.tensorlane.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.cli.convert.HuggingFaceParquet;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.MetadataBuilder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Finding the data files and the splits of a folder. */
class RepositoryTest extends CommandTestBase {
  private static final String CARD =
      """
      ---
      configs:
      - config_name: en
        data_files:
        - split: train
          path: en/a-*
        - split: extra
          path: ["en/**/b.csv"]
      - config_name: de
        data_dir: de
      ---
      # A card""";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      train.csv test.csv sample_submission.csv                              | train test -          | 1 file left out
      README.md data/train-00000-of-00001.jsonl data/x_y-00000-of-00001.jsonl figure.png | - train x_y -  | figure.png
      my-train/a.jsonl dev/deep/test.jsonl                                  | train validation      | Wrote
      README.md config.json a.jsonl                                         | - - train             | Wrote
      a-dev.jsonl b-test.jsonl prod.jsonl                                   | none none none        | read as one set
      train_test.jsonl val.jsonl                                            | none none             | read as one set
      licenses.csv license-2.csv LICENSE                                    | none none -           | Wrote
      jan.csv feb.csv ab_test.csv                                           | none none none        | read as one set
      train.jsonl holdout.jsonl                                             | none none             | read as one set
      run=my-test/a.jsonl run=my-train/a.jsonl                              | none none             | Wrote
      """)
  void splitsAreFoundByName(String files, String splits, String message) throws IOException {
    List<String> names = List.of(files.split(" "));
    List<String> expected = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      storeText(
          "in/" + names.get(i),
          names.get(i).endsWith("csv") ? "id\n" + i : "{\"id\": %d}".formatted(i));
      expected.add(i + splits.split(" ", -1)[i]);
    }
    assertThat(succeeds("convert", "~/in", "~/out.lance").err()).contains(message);
    Dataset<Row> rows = read("lance", "out.lance");
    assertThat(
            rows.selectExpr(
                    "concat(id, %s)".formatted(splits.startsWith("none") ? "'none'" : "split"))
                .as(Encoders.STRING())
                .collectAsList())
        .containsExactlyInAnyOrderElementsOf(
            expected.stream().filter(row -> !row.endsWith("-")).toList());
    assertThat(List.of(rows.columns()).contains("split")).isNotEqualTo(splits.startsWith("none"));
  }

  @Test
  @Tag("smoke")
  void aCardNamesConfigurationsAndSplits() throws IOException {
    storeText("in/README.md", CARD);
    storeText("in/en/a-1.csv", "id,split", "1,own");
    storeText("in/en/x/b.csv", "split;id", "own;2");
    storeText("in/de/test.csv", "id", "3");

    assertThat(fails(2, "show", "~/in")).contains("[en, de]", "config=NAME");
    assertThat(
            fails(2, "show", "~/in", "--read-option", "config=de", "--read-option", "split=train"))
        .contains("'train'", "[test]");
    succeeds("convert", "~/in", "~/out.parquet", "--read-option", "config=en");
    assertThat(json(read("parquet", "out.parquet/extra")))
        .containsExactly("{'id':2,'split':'own'}");
    succeeds("verify", "~/in", "--read-option", "config=en", "--against", "~/out.parquet");
    assertThat(succeeds("show", "~/out.parquet").out()).contains("source_split", "extra");

    Files.delete(folder.resolve("in/en/x/b.csv"));
    assertThat(fails(1, "show", "~/in", "--read-option", "config=en"))
        .contains("'extra'", "no data file");
    storeText("in/README.md", "---", "configs: [", "---");
    assertThat(fails(1, "show", "~/in")).contains("README.md", "YAML is malformed");
  }

  @Test
  void aFilesSplitOutranksAColumnInIt() throws IOException {
    storeText("in/train.jsonl", "{\"id\": 1, \"split\": \"train\"}");
    storeText("in/test.jsonl", "{\"id\": 2, \"split\": \"train\"}");
    String schema = succeeds("schema", "~/in", "--as", "ddl").out();
    succeeds("convert", "~/in", "~/out.tfrecord", "--schema", schema);
    storeText("out.tfrecord/features.json", "{\"id\": \"of another tool\"}");
    succeeds("convert", "~/out.tfrecord", "~/out.lance", "--where", "source_split = 'test'");
    assertThat(json(read("lance", "out.lance")))
        .containsExactly("{'id':2,'split':'train','source_split':'test'}");
  }

  @Test
  void shardsBesideOtherFilesAreNotLeftOut() throws IOException {
    store("SELECT 1 id", "parquet", "in");
    storeText("in/a.csv", "id", "2");
    storeText("in/b.csv", "id", "3");
    assertThat(fails(2, "show", "~/in")).contains(".parquet", "--from csv");
    assertThat(succeeds("schema", "~/in", "--from", "csv").out()).contains("2 rows");
  }

  @Test
  void labelsThatMeanOtherClassesInEachFileAreRefused() {
    for (String[] names : List.of(new String[] {"cat", "dog"}, new String[] {"dog"})) {
      spark
          .range(1)
          .withMetadata("id", new MetadataBuilder().putStringArray("label_names", names).build())
          .write()
          .format(HuggingFaceParquet.class.getName())
          .mode("append")
          .save(path("in"));
    }
    assertThat(fails(1, "show", "~/in")).contains("ClassLabel different names");
  }

  @Test
  void aSubfolderIsItsFilesLabel() throws IOException {
    for (String name :
        List.of(
            "train/cat/_DSC1.JPG",
            "train/test_tube/a[1].png",
            "val/cat/b.jpg",
            "train/cat/Thumbs.db",
            "val/.hidden.jpg")) {
      storeText("in/" + name, name);
    }
    succeeds("convert", "~/in", "~/out.lance");
    assertThat(
            json(
                read("lance", "out.lance")
                    .where("string(image) = concat(path, '\\n')")
                    .drop("image")))
        .containsExactlyInAnyOrder(
            "{'path':'train/cat/_DSC1.JPG','label':'cat','split':'train'}",
            "{'path':'train/test_tube/a[1].png','label':'test_tube','split':'train'}",
            "{'path':'val/cat/b.jpg','label':'cat','split':'validation'}");
    assertThat(succeeds("schema", "~/in/train").out()).contains("2 rows").doesNotContain("split");
    Files.write(folder.resolve("in/val/cat/b.jpg"), new byte[0]);
    assertThat(fails(1, "verify", "~/in")).contains("b.jpg", "empty");
  }

  @Test
  void metadataIsJoinedToItsFiles() throws IOException {
    storeText("in/clips/a.wav", "a");
    storeText("in/clips/b.flac", "b");
    storeText("in/metadata.csv", "file_name,text", "clips/a.wav,hello");
    succeeds("convert", "~/in", "~/out.parquet", "--select", "path, length(audio) bytes, text");
    assertThat(json(read("parquet", "out.parquet")))
        .containsExactlyInAnyOrder(
            "{'path':'clips/a.wav','bytes':2,'text':'hello'}", "{'path':'clips/b.flac','bytes':2}");
    Files.delete(folder.resolve("in/clips/a.wav"));
    assertThat(fails(1, "show", "~/in")).contains("clips/a.wav");
  }
}
