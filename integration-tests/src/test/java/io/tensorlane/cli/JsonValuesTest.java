package io.tensorlane.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonValuesTest extends CommandTestBase {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {"v":{}}                       | {"v":{}}        | string                 | {}; {}
      {"v":[{}]}                     | {"v":[]}        | array<string>          | [{}]; []
      {"v":{"a":1,"b":{}}}           | {"v":null}      | struct<a:bigint,b:string> | {1, {}}; null
      {"v":9007199254740993}         | {"v":1.5}       | decimal(17,1)          | 9007199254740993.0; 1.5
      {"v":[9007199254740993,0.25]}  | {"v":[]}        | array<decimal(18,2)>   | [9007199254740993.00, 0.25]; []
      {"v":9007199254740992}         | {"v":1.5}       | double                 | 9.007199254740992E15; 1.5
      {"v":1.7e18}                   | {"v":0.1}       | double                 | 1.7E18; 0.1
      {"v":1000000000000000000000000000000000000001} | {"v":2} | string       | 1000000000000000000000000000000000000001; 2
      """)
  void everyValueArrives(String first, String second, String type, String values)
      throws IOException {
    storeText("in.json", first, second);
    succeeds("convert", "~/in.json", "~/out.lance");
    Dataset<Row> stored = read("lance", "out.lance");
    assertThat(stored.schema().apply("v").dataType().simpleString()).isEqualTo(type);
    assertThat(stored.selectExpr("nvl(string(v), 'null')").as(Encoders.STRING()).collectAsList())
        .containsExactly(values.split("; "));
  }

  @Test
  void keysThatSparkTakesForItsOwnOrLeavesOutAreKept() throws IOException {
    storeText("in/day=1/a.json", "{\"\":5,\"_corrupt_record\":\"x\",\"s\":{\"\":true}}");
    succeeds("convert", "~/in", "~/out.lance");
    assertThat(read("lance", "out.lance").toJSON().first())
        .isEqualTo("{\"_\":5,\"_corrupt_record\":\"x\",\"s\":{\"_\":true},\"day\":1}");
    succeeds("verify", "~/out.lance", "--against", "~/in");
  }

  @Test
  void aWholeFileInAnotherEncodingIsReadTheSame() throws IOException {
    Files.writeString(
        folder.resolve("in.json"),
        "[{\"v\":\n9007199254740993},\n{\"v\":1.5}]",
        StandardCharsets.UTF_16LE);
    succeeds(
        "convert",
        "~/in.json",
        "~/out.lance",
        "--from",
        "json",
        "--read-option",
        "multiLine=true",
        "--read-option",
        "encoding=UTF-16LE");
    assertThat(read("lance", "out.lance").first().getDecimal(0))
        .isEqualByComparingTo("9007199254740993");
  }

  @Test
  void aKeyGivenTwiceIsAnError() throws IOException {
    storeText("in.json", "{\"a\":1,\"a\":2}");
    assertThat(fails(1, "convert", "~/in.json", "~/out.lance", "--schema", "a int"))
        .contains("same key twice", "in.json");
  }
}
