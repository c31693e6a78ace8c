package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.support.Warnings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Map;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LanceBadInputTest extends LanceTestBase {
  @Test
  void namesWhatIsWrongWithAPath() throws IOException {
    assertThatThrownBy(this::load).hasMessageContainingAll(path(), "does not exist");
    assertThatThrownBy(() -> reader().schema("id int").load(path()))
        .hasMessageContaining("does not exist");
    assertThatThrownBy(() -> reader().load()).hasMessageContaining("one path");
    assertThatThrownBy(() -> spark.table(name()))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining(path());

    spark.range(3).write().parquet(path());
    assertThatThrownBy(this::load).hasMessageContainingAll(path(), "not a Lance table");
    for (SaveMode mode : SaveMode.values()) {
      assertThatThrownBy(() -> writer("SELECT 1 AS id").mode(mode).save(path()))
          .hasMessageContaining("holds other files");
    }
    assertThat(spark.read().parquet(path()).count()).isEqualTo(3);

    String file = Files.writeString(folder.resolve("file"), "text").toString();
    assertThatThrownBy(() -> reader().load(file)).hasMessageContaining("not a Lance table");
    assertThatThrownBy(() -> writer("SELECT 1 AS id").save(file)).hasMessageContaining("is a file");
  }

  @ParameterizedTest
  @CsvSource({
    "version, 9, no version 9",
    "version, 0, no version 0",
    "version, latest, Option version",
    "tag, nope, nope",
    "timestampAsOf, 2001-01-01, no version as of",
    "timestampAsOf, soon, Option timestampAsOf",
    "batch_size, 0, Option batch_size",
    "columnar, maybe, 'auto, true, false'"
  })
  void refusesAReadOption(String key, String value, String message) {
    append("SELECT 1 AS id");
    assertThatThrownBy(() -> reader().option(key, value).load(path()))
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({
    "max_rows_per_file, 0, Option max_rows_per_file",
    "max_bytes_per_file, 0, Option max_bytes_per_file",
    "file_format_version, 0.1, '2.0, 2.1, 2.2'",
    "vectorColumns, texts:1, array of numbers",
    "vectorColumns, id:1, array of numbers",
    "vectorColumns, nope:1, no column 'nope'",
    "vectorColumns, v:0, length '0'",
    "vectorColumns, v, emb:128",
    "mergeSchema, yes, Option mergeSchema"
  })
  void refusesAWriteOptionBeforeAnyFile(String key, String value, String message) {
    assertThatThrownBy(
            () ->
                writer("SELECT 1 AS id, array('a') AS texts, array(1F) AS v")
                    .option(key, value)
                    .save(path()))
        .hasMessageContaining(message);
    assertThat(Path.of(path())).doesNotExist();
  }

  @Test
  void warnsOfATypo() {
    assertThat(
            Warnings.during(() -> writer("SELECT 1 AS id").option("mergeShema", true).save(path())))
        .anyMatch(warning -> warning.contains("'mergeSchema'"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"_rowid", "_rowaddr", "_rowoffset", "a`b", "", "ID"})
  void refusesAName(String name) {
    assertThatThrownBy(() -> writer(spark.sql("SELECT 1, 2").toDF("id", name)).save(path()))
        .hasMessageContaining("Column '" + name + "' cannot be stored");
    assertThat(Path.of(path())).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "1 AS id, 2 AS extra | no column 'extra' | mergeSchema",
        "'1' AS id | column 'id' holds int | string",
        "1 AS id, array(1D, 2D) AS v | column 'v' holds float | double",
        "'a' AS text | lack 'id' | null",
        "1 AS id, named_struct('b', 1) AS s | no field 'b' | [a]",
        "if(id = 900, 5000000000, id) AS id FROM range(1000) | column 'id' | 5000000000",
        "if(id = 900, null, id) AS id FROM range(1000) | column 'id' | null",
        "id, if(id = 900, array(1F), array(1F, 2F)) AS v FROM range(1000) | column 'v' | length 1",
        "1 AS id, array(float(null), null) AS v | column 'v' | nothing but nulls",
        "id, if(id = 900, string(X'61ff'), 'é') AS text FROM range(1000) | column 'text' | not"
            + " UTF-8",
        "1 AS id, if(id = 900, null, named_struct('a', 1)) AS s FROM range(1000) | column 's' | 2.1"
      })
  void anAppendThatDoesNotFitLeavesTheTableAsItWas(String select, String place, String cause)
      throws Exception {
    spark.sql(
        "CREATE TABLE "
            + name()
            + " (id int NOT NULL, text string, v array<float>, s struct<a: int>) TBLPROPERTIES"
            + " ('v.arrow.fixed-size-list.size' = '2', 'file_format_version' = '2.0')");
    Dataset<Row> rows = spark.sql("SELECT " + select).coalesce(1);
    assertThat(
            messages(
                catchThrowable(
                    () ->
                        writer(rows)
                            .option("max_rows_per_file", 400)
                            .option("batch_size", 50)
                            .mode(SaveMode.Append)
                            .save(path()))))
        .contains(place, cause);
    assertThat(latestVersion()).isEqualTo(1);
    assertThat(dataFiles()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"missing", "empty", "cut", "grown", "zeroed"})
  void namesADamagedFile(String damage) throws IOException {
    append("SELECT id FROM range(0, 100, 1, 1)");
    Path file = dataFiles().get(0);
    byte[] bytes = Files.readAllBytes(file);
    switch (damage) {
      case "missing" -> Files.delete(file);
      case "empty" -> Files.write(file, new byte[0]);
      case "cut" -> Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
      case "grown" -> Files.write(file, bytes, StandardOpenOption.APPEND);
      default -> Files.write(file, new byte[bytes.length]);
    }
    assertThat(messages(catchThrowable(load()::collectAsList)))
        .contains(file.toString())
        .containsAnyOf("damaged", "missing");
  }

  /**
   * Without a checksum, as from another writer, a read may succeed. It must not end the process.
   */
  @Test
  void outlivesGarbageInTheMetadata() throws IOException {
    append(
        "SELECT id, md5(string(id)) AS text, sequence(0, id % 5) AS list FROM range(0, 300, 1, 1)");
    Path file = dataFiles().get(0);
    Files.delete(Path.of(path(), "_checksums", file.getFileName() + ".crc32c"));
    byte[] sound = Files.readAllBytes(file);
    long metadata =
        ByteBuffer.wrap(sound).order(ByteOrder.LITTLE_ENDIAN).getLong(sound.length - 40);
    int noticed = 0;
    for (int at = (int) metadata; at + 24 <= sound.length; at += 20) {
      byte[] damaged = sound.clone();
      Arrays.fill(damaged, at, at + 24, (byte) (at % 40 < 20 ? 0xff : 0));
      Files.write(file, damaged);
      try (org.lance.Dataset table = sdk()) {
        // A new version, so that no handle has seen the sound file.
        table.updateConfig(Map.of("at", Integer.toString(at)));
      }
      Throwable failure = catchThrowable(load()::collectAsList);
      noticed +=
          failure != null && messages(failure).contains(file.getFileName().toString()) ? 1 : 0;
    }
    assertThat(noticed).isGreaterThan(15);
  }
}
