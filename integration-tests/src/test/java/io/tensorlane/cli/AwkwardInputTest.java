package io.tensorlane.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as other tools save them, which Spark or Hadoop refuse. */
class AwkwardInputTest extends CommandTestBase {
  @ParameterizedTest
  @ValueSource(strings = {"UTF-16LE", "UTF-16BE"})
  void utf16IsNamed(String charset) throws IOException {
    Files.writeString(Path.of(path("in.jsonl")), "\uFEFF{\"id\":1}\r\n", Charset.forName(charset));
    assertThat(fails(1, "show", "~/in.jsonl")).contains("in.jsonl", "UTF-16");
    assertThat(fails(1, "show", "~/in.jsonl", "--from", "json")).contains("UTF-16");
  }

  @Test
  void timesInNanosecondsLoseNoDigit() throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message m { required int64 at (TIMESTAMP(NANOS,false)); }");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new org.apache.hadoop.fs.Path(path("in.parquet")))
            .withType(schema)
            .build()) {
      writer.write(new SimpleGroup(schema).append("at", 1_700_000_000_123_456_789L));
    }
    Result shown = succeeds("show", "~/in.parquet");
    assertThat(shown.out()).contains("1700000000123456789");
    assertThat(shown.err()).contains("'at'", "stay nanoseconds");
  }

  @Test
  void aColonInAFilesNameIsNamed() throws IOException {
    storeText("12:30.jsonl", "{\"id\":1}");
    assertThat(fails(1, "show", "~/12:30.jsonl")).contains("12:30.jsonl", "a colon in its name");
  }
}
