package io.tensorlane.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.api.LanceTable;
import io.tensorlane.support.Hdfs;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConvertTest extends CommandTestBase {
  @ParameterizedTest
  @CsvSource({
    "tfrecord,lance",
    "tfrecord,parquet",
    "tfrecord,tfrecord",
    "lance,tfrecord",
    "lance,parquet",
    "lance,lance",
    "parquet,tfrecord",
    "parquet,lance",
    "json,tfrecord",
    "json,lance",
    "json,parquet"
  })
  void convertsBetweenFormatsThatItFinds(String from, String to) {
    store(TRAINING_ROWS, from, "my data [1]");
    Result result = succeeds("convert", "~/my data [1]", "~/out put." + to);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).containsPattern("Wrote 200 rows, [1-9][\\d.]* kB to .* rows/s");
    String[] columns = {"id", "label", "country", "items", "embedding"};
    assertThat(json(read(to, "out put." + to).selectExpr(columns)))
        .containsExactlyInAnyOrderElementsOf(json(spark.sql(TRAINING_ROWS)));
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("my data [1]", "out put." + to);
  }

  @ParameterizedTest
  @ValueSource(strings = {"tfrecord", "parquet", "json"})
  void losesNoRareColumnAndNoSubfolder(String format) {
    store("SELECT id FROM range(50)", format, "in");
    store("SELECT 50L AS id, 'x' AS rare", format, "in/late");
    succeeds("convert", "~/in", "~/out.lance");
    assertThat(ids(read("lance", "out.lance"))).isEqualTo(range(51));
    assertThat(json(read("lance", "out.lance").where("rare IS NOT NULL")))
        .containsExactly("{'id':50,'rare':'x'}");
  }

  @Test
  void findsCompressedContentWhateverItsName() throws IOException {
    spark
        .range(5)
        .coalesce(1)
        .write()
        .format("tfrecord")
        .option("compression", "gzip")
        .save(path("in"));
    Files.move(files("in").get(0), Path.of(path("data.json")));
    succeeds("convert", "~/data.json", "~/a.lance");
    spark.range(5).write().option("compression", "gzip").json(path("lines"));
    succeeds("convert", "~/lines/*.gz", "~/b", "--to", "parquet");
    assertThat(ids(read("lance", "a.lance")))
        .isEqualTo(ids(read("parquet", "b")))
        .isEqualTo(range(5));
    assertThat(fails(1, "convert", "~/lines", "~/c.lance", "--from", "tfrecord"))
        .contains("not a TFRecord file");
  }

  @Test
  void nestedArraysBecomeSequenceExamples() throws IOException {
    storeText(
        "in.jsonl", "\uFEFF{\"id\":1,\"steps\":[[1,2],[],[3]],\"score\":0.1}\r", "", "{\"id\":2}");
    assertThat(succeeds("convert", "~/in.jsonl", "~/out.tfrecords").err())
        .contains("rounded: score");
    assertThat(json(read("tfrecord", "out.tfrecords")))
        .containsExactly("{'id':1,'score':0.10000000149011612,'steps':[[1,2],[],[3]]}", "{'id':2}");
  }

  @Test
  void namesThatLanceRefusesComeBack() {
    spark.conf().set("spark.sql.caseSensitive", true);
    String[] names = {"a.b", "a_b", "A_B", "a`b", "_rowid", "", "image/x", "n\0l"};
    spark
        .sql("SELECT 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L")
        .toDF(names)
        .write()
        .format("tfrecord")
        .save(path("in"));
    succeeds("convert", "~/in", "~/mid.lance");
    assertThat(read("lance", "mid.lance").columns())
        .containsExactly("a.b", "a_b", "A_B_2", "a_b_3", "_rowid_", "_", "image/x", "n_l");
    succeeds("convert", "~/mid.lance", "~/back.tfrecord");
    assertThat(json(read("tfrecord", "back.tfrecord"))).isEqualTo(json(read("tfrecord", "in")));
    succeeds("verify", "~/mid.lance", "--against", "~/in");
  }

  @Test
  void anAppendFindsEachColumnByItsRealName() {
    store("SELECT 1L AS `a.b`, named_struct('x`y', 5) AS s", "parquet", "first");
    store("SELECT 2L AS a_b, 3L AS `a.b`, named_struct('x`y', 6) AS s", "parquet", "second");
    succeeds("convert", "~/first", "~/t.lance");
    assertThat(fails(2, "convert", "~/second", "~/t.lance", "--mode", "append"))
        .contains("mergeSchema");
    succeeds(
        "convert",
        "~/second",
        "~/t.lance",
        "--mode",
        "append",
        "--write-option",
        "mergeSchema=true");
    succeeds("convert", "~/t.lance", "~/back.parquet", "--select", "a.b,s,a_b");
    assertThat(json(read("parquet", "back.parquet")))
        .containsExactlyInAnyOrder("{'a.b':1,'s':{'x`y':5}}", "{'a.b':3,'s':{'x`y':6},'a_b':2}");
  }

  @Test
  void partitionsALanceTable() {
    store("SELECT id, id % 3 AS day FROM range(0, 30, 1, 2)", "parquet", "in");
    succeeds("convert", "~/in", "~/t.lance", "--partition-by", "day");
    assertThat(succeeds("show-partitions", "~/t.lance").out()).contains("day=0", "day=1", "day=2");
    succeeds("verify", "~/t.lance", "--against", "~/in");
    succeeds("convert", "~/in", "~/t.lance", "--partition-by", "day", "--mode", "append");
    assertThat(read("lance", "t.lance").count()).isEqualTo(60);
  }

  @Test
  void aRenamedColumnKeepsItsNewName() {
    store("SELECT 1L AS `a``b`", "parquet", "in");
    succeeds("convert", "~/in", "~/t.lance");
    succeeds("convert", "~/t.lance", "~/back.parquet", "--select", "a_b AS c");
    assertThat(read("parquet", "back.parquet").columns()).containsExactly("c");
  }

  @Test
  void selectsNamesAsTextAndExpressions() {
    store(
        "SELECT id, id AS `image/x`, id AS `it's, odd`, 0L AS unwanted FROM range(9)",
        "tfrecord",
        "in");
    succeeds(
        "convert",
        "~/in",
        "~/out.lance",
        "--where",
        "ID = 4 AND unwanted = 0",
        "--select",
        "image/x, array(id, 1) AS pair,it's, odd");
    assertThat(json(read("lance", "out.lance")))
        .containsExactly("{'image/x':4,'pair':[4,1],'it's, odd':4}");
  }

  @Test
  void appliesTheFlagsOfEachFormat() throws IOException {
    store(TRAINING_ROWS, "tfrecord", "in");
    storeText("schema.ddl", "id INT, label BOOLEAN, embedding ARRAY<FLOAT>");
    succeeds(
        "convert",
        "~/in",
        "~/t.lance",
        "--schema",
        "~/schema.ddl",
        "--vector-column",
        "embedding:3",
        "--write-option",
        "max_rows_per_file=50");
    Dataset<Row> table = read("lance", "t.lance");
    assertThat(table.schema().toDDL()).isEqualTo("id INT,label BOOLEAN,embedding ARRAY<FLOAT>");
    assertThat(table.schema().apply("embedding").metadata().getLong("arrow.fixed-size-list.size"))
        .isEqualTo(3);
    assertThat(table.select("_fragid").distinct().count()).isGreaterThanOrEqualTo(4);

    succeeds("convert", "~/in", "~/p.tfrecord", "--partition-by", "label", "--compression", "gzip");
    assertThat(files("p.tfrecord/label=1"))
        .isNotEmpty()
        .allMatch(file -> file.toString().endsWith(".tfrecord.gz"));
    succeeds("verify", "~/p.tfrecord", "--against", "~/in");

    succeeds(
        "convert",
        "~/in",
        "~/raw.tfrecord",
        "--read-option",
        "recordType=ByteArray",
        "--shards",
        "2");
    assertThat(ids(read("tfrecord", "raw.tfrecord"))).isEqualTo(range(200));
  }

  @ParameterizedTest
  @ValueSource(strings = {"tfrecord", "lance", "parquet"})
  void followsTheMode(String format) {
    store("SELECT id FROM range(3)", "json", "in");
    String target = "~/out." + format;
    succeeds("convert", "~/in", target);
    assertThat(fails(2, "convert", "~/in", target)).contains("already exists", "--mode");
    assertThat(succeeds("convert", "~/in", target, "--mode", "ignore").err())
        .contains("nothing was written");
    assertThat(succeeds("convert", "~/in", target, "--mode", "append").err())
        .contains("Wrote 3 rows");
    assertThat(read(format, "out." + format).count()).isEqualTo(6);

    assertThat(
            fails(
                1,
                "convert",
                "~/in",
                target,
                "--mode",
                "overwrite",
                "--select",
                "IF(id = 2, raise_error('boom'), id) AS id"))
        .contains("boom");
    assertThat(read(format, "out." + format).count()).isEqualTo(6);
    succeeds("convert", "~/in", target, "--mode", "overwrite", "--where", "id < 2");
    assertThat(ids(read(format, "out." + format))).isEqualTo(range(2));
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("in", "out." + format);
  }

  @Test
  void refusesATargetThatOverlapsTheSource() throws IOException {
    store("SELECT id FROM range(0, 3, 1, 1)", "tfrecord", "top/in");
    Files.createSymbolicLink(Path.of(path("link")), Path.of(path("top/in")));
    Files.createSymbolicLink(
        Files.createDirectory(Path.of(path("links"))).resolve("shard"), files("top/in").get(0));
    for (String[] paths :
        new String[][] {
          {"top/in", "top/in"},
          {"top/in", "top"},
          {"top/in", "top/in/sub"},
          {"top/in", "link"},
          {"link", "top/../top/in/"},
          {"top/*/part*", "top/in"},
          {"links", "top"}
        }) {
      assertThat(
              fails(
                  2,
                  "convert",
                  "~/" + paths[0],
                  "~/" + paths[1],
                  "--to",
                  "parquet",
                  "--mode",
                  "overwrite"))
          .contains("overlaps");
    }
    succeeds("convert", "~/top/in", "~/top/in.lance");
    assertThat(ids(read("tfrecord", "top/in"))).isEqualTo(range(3));
  }

  @Test
  void leavesAnotherFormatsDataAlone() {
    store("SELECT id FROM range(3)", "tfrecord", "in");
    store("SELECT id FROM range(3)", "lance", "table");
    store("SELECT id FROM range(3)", "parquet", "files");
    assertThat(fails(2, "convert", "~/in", "~/table", "--to", "parquet", "--mode", "overwrite"))
        .contains("is a Lance table");
    assertThat(fails(2, "convert", "~/in", "~/files", "--to", "tfrecord", "--mode", "append"))
        .contains("holds parquet");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "out.avro|--mode|error|2|--to",
        "out|--to|images|2|can only be read",
        "out.lance|--mode|sometimes|2|overwrite",
        "out.lance|--where|id >|2|--where",
        "out.lance|--where|nope = 1|2|nope",
        "out.lance|--select|id,nope|2|nope",
        "out.lance|--select|id,|2|neither",
        "out.lance|--select|id,id|2|same name",
        "out.lance|--schema|id BIGGY|2|--schema",
        "out.lance|--vector-column|embedding|2|embedding:128",
        "out.lance|--vector-column|nope:3|2|nope",
        "out.lance|--vector-column|embedding:4|1|length 3",
        "out.parquet|--vector-column|embedding:3|2|Lance target",
        "out.lance|--partition-by|nope|2|nope",
        "out.tfrecord|--partition-by|nope|2|nope",
        "out.tfrecord|--compression|rar|2|rar",
        "out.parquet|--compression|rar|2|rar",
        "out.lance|--compression|gzip|2|--compression",
        "out.lance|--shards|0|2|--shards",
        "out.lance|--split|a=0.5,b=0.6|2|add up",
        "out.lance|--split|../a=1|2|../a",
        "out.lance|--split|a=0.5,A=0.5|2|twice",
        "out.tfrecord|--select|make_interval(1) AS m|2|Cast",
        "out.lance|--read-option|mode=odd|2|odd"
      })
  void aMistakeIsNamedAndLeavesNothing(
      String target, String flag, String value, int exitCode, String message) {
    store(TRAINING_ROWS, "tfrecord", "in");
    assertThat(fails(exitCode, "convert", "~/in", "~/" + target, flag, value)).contains(message);
    assertThat(folder.toFile().list()).containsExactly("in");
  }

  @Test
  void badInputIsNamedAndLeavesNothing() throws IOException {
    storeText("in/lines.json", "{\"id\":1}", "{\"id\":2", "{\"id\":3}");
    assertThat(fails(1, "convert", "~/in", "~/out.lance")).contains("lines.json");
    storeText("in/table.txt", "a,b", "1,2");
    assertThat(fails(1, "convert", "~/in/table.txt", "~/out.lance"))
        .contains("table.txt", "text", "--from csv");
    assertThat(fails(1, "convert", "~/nowhere", "~/out.lance"))
        .contains("does not exist", "nowhere");
    assertThat(folder.toFile().list()).containsExactly("in");
  }

  @Test
  void showsProgressOnATerminalOnly() {
    store(TRAINING_ROWS, "tfrecord", "in");
    assertThat(run(true, "convert", "~/in", "~/a.lance").err())
        .containsPattern("Writing \\[[# ]+] \\d+/\\d+ tasks")
        .contains("\033[KWrote 200 rows");
    assertThat(succeeds("convert", "~/in", "~/b.lance").err().lines()).hasSize(1);
  }

  @Test
  void convertsToAndFromATableOnHdfs() throws IOException {
    store(TRAINING_ROWS, "tfrecord", "in");
    String table = Hdfs.folder() + "/my table.lance";
    succeeds("convert", "~/in", table);
    succeeds("convert", "~/in", table, "--mode", "overwrite");
    succeeds("convert", table, "~/back.parquet");
    assertThat(succeeds("verify", table, "--against", "~/back.parquet").out())
        .contains("the same 200 rows");
  }

  @ParameterizedTest
  @ValueSource(strings = {"tfrecord", "parquet"})
  void partitionsAreNeitherLostNorMixed(String format) throws IOException {
    storeText("a.jsonl", "{\"id\":1,\"zip\":\"007\"}", "{\"id\":2,\"zip\":\"7\"}");
    storeText("b.jsonl", "{\"id\":3,\"zip\":\"7\"}");
    String out = "~/out." + format;
    succeeds("convert", "~/a.jsonl", out, "--partition-by", "zip");
    assertThat(fails(2, "convert", "~/b.jsonl", out, "--mode", "append"))
        .contains("partitioned by [zip]");
    succeeds(
        "convert",
        "~/b.jsonl",
        out,
        "--partition-by",
        "zip",
        "--mode",
        "overwrite",
        "--write-option",
        "partitionOverwriteMode=dynamic");
    succeeds("convert", out + "/*", "~/all.lance");
    assertThat(json(read("lance", "all.lance")))
        .containsExactlyInAnyOrder("{'id':1,'zip':'007'}", "{'id':3,'zip':'7'}");

    store("SELECT 4L AS id", format, "out." + format);
    assertThat(fails(2, "verify", out)).contains("mixes partitions");
    succeeds("convert", out, "~/flat.lance", "--read-option", "recursiveFileLookup=true");
    assertThat(ids(read("lance", "flat.lance"))).containsExactly(1L, 3L, 4L);
  }

  @Test
  void jsonThatSparkWouldDropIsAnError() throws IOException {
    storeText("joined.jsonl", "{\"id\":1}", "{\"id\":2}{\"id\":3}");
    assertThat(fails(1, "convert", "~/joined.jsonl", "~/out.lance"))
        .contains("joined.jsonl", "more follows");
    storeText("pretty.json", "{", "\"id\":1}", "{", "\"id\":2}");
    assertThat(fails(1, "verify", "~/pretty.json", "--read-option", "multiLine=true"))
        .contains("more follows");
    storeText("sound.jsonl", "{\"id\":1}");
    Files.writeString(Path.of(path("schema.txt")), "ID BIGINT\r\n", StandardCharsets.UTF_16);
    assertThat(fails(2, "convert", "~/sound.jsonl", "~/out.lance", "--schema", "~/schema.txt"))
        .contains("'ID' where the JSON has 'id'");
  }

  @Test
  void aTargetKeepsItsTablesHistoriesAndItsTypes() {
    store("SELECT id FROM range(10)", "parquet", "in");
    for (int round = 0; round < 2; round++) {
      succeeds("convert", "~/in", "~/s.lance", "--split", "a=0.5,b=0.5", "--mode", "overwrite");
    }
    assertThat(LanceTable.forPath(spark, path("s.lance/a")).version()).isEqualTo(2);
    assertThat(fails(2, "convert", "~/in", "~/s.lance", "--to", "parquet", "--mode", "overwrite"))
        .contains("holds Lance tables");
    assertThat(
            fails(
                2,
                "convert",
                "~/s.lance/a",
                "~/in",
                "--to",
                "parquet",
                "--mode",
                "append",
                "--select",
                "string(id) AS id"))
        .contains("'id' is string, but bigint");
  }
}
