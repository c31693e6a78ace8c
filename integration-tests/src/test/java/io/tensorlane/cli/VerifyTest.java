package io.tensorlane.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VerifyTest extends CommandTestBase {
  private static final int RECORD_BYTES = 31;

  @Test
  void listsEveryDamagedFileWithItsOffset() throws IOException {
    store("SELECT id FROM range(0, 40, 1, 4)", "tfrecord", "in");
    assertThat(succeeds("verify", "~/in").out()).contains("40 records, no damage");
    List<Path> files = files("in");
    flipByte(files.get(0), 1);
    flipByte(files.get(1), 3 * RECORD_BYTES + 20);
    Files.write(
        files.get(3), Arrays.copyOf(Files.readAllBytes(files.get(3)), 5 * RECORD_BYTES + 4));
    storeText("in/README", "not data");
    assertThat(fails(1, "verify", "~/in", "--read-option", "verifyChecksums=false"))
        .contains(
            files.get(0) + " at byte offset 0",
            files.get(1) + " at byte offset 93: the checksum",
            files.get(3) + " at byte offset 155: the file is truncated",
            "README at byte offset 0",
            "33 sound records, 4 damaged files")
        .doesNotContain(files.get(2).toString());
  }

  @Test
  void recordsThatAreNoExamplesNeedSayingSo() {
    spark
        .sql("SELECT X'ffff' FROM range(0, 9, 1, 1)")
        .write()
        .format("tfrecord")
        .option("recordType", "ByteArray")
        .save(path("in"));
    assertThat(fails(1, "verify", "~/in")).contains("4 more faults", "recordType=ByteArray");
    succeeds("verify", "~/in", "--read-option", "recordType=ByteArray");
  }

  @ParameterizedTest
  @ValueSource(strings = {"lance", "parquet", "json"})
  void listsTheCutFilesOfOtherFormats(String format) throws IOException {
    store(TRAINING_ROWS, format, "sound");
    assertThat(succeeds("verify", "~/sound").out()).contains("200 readable rows");
    store(TRAINING_ROWS, format, "in");
    List<Path> files = files(format.equals("lance") ? "in/data" : "in");
    for (Path file : List.of(files.get(0), files.get(2))) {
      Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 9));
    }
    assertThat(fails(1, "verify", "~/in"))
        .contains(
            files.get(0).getFileName().toString(),
            files.get(2).getFileName().toString(),
            "2 faults")
        .doesNotContain(files.get(1).getFileName().toString());
  }

  @Test
  void findsAChangedLanceValueAndSaysWhatHasNoChecksum() throws IOException {
    store("SELECT double(id) AS x FROM range(0, 40, 1, 2)", "lance", "in");
    Path file = files("in/data").get(0);
    flipByte(file, 20);
    assertThat(fails(1, "verify", "~/in"))
        .contains(file + ": the file is damaged: its values", "1 sound file, 1 fault");
    Files.delete(Path.of(path("in"), "_checksums", file.getFileName() + ".crc32c"));
    assertThat(succeeds("verify", "~/in").err()).contains("1 file without a checksum");
  }

  @Test
  void theSameRowsMatchInAnyOrderAndFormat() {
    store(
        "SELECT int(id) AS id, id % 2 = 0 AS flag, DATE'2020-01-02' AS day, id / 3 AS third, 1.25BD"
            + " AS price, array(id) AS one, X'61' AS bytes, named_struct('a', IF(id = 1, NULL, id))"
            + " AS s, array(named_struct('x', id, 'y', 'b')) AS pairs, string(NULL) AS never FROM"
            + " range(50)",
        "parquet", "in");
    succeeds("convert", "~/in", "~/a.tfrecord", "--shuffle");
    succeeds("convert", "~/in", "~/b.lance", "--seed", "1");
    succeeds("convert", "~/a.tfrecord", "~/c.tfrecord", "--shards", "3");
    for (String[] pair :
        new String[][] {
          {"in", "a.tfrecord"},
          {"a.tfrecord", "b.lance"},
          {"b.lance", "in"},
          {"c.tfrecord", "a.tfrecord"}
        }) {
      assertThat(succeeds("verify", "~/" + pair[0], "--against", "~/" + pair[1]).out())
          .contains("the same 50 rows");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "lance|(1, 2), (3, 4)|(1, 2)|has 1 row",
        "lance|(1, 2), (3, 4)|(1, 2), (3, 5)|'b' has other values",
        "lance|(1, 2), (3, 4)|(1, 4), (3, 2)|make up other rows",
        "lance|(1, 1), (1, 1), (2, 2)|(1, 1), (2, 2), (2, 2)|'a' has other values",
        "lance|(1, int(NULL))|(int(NULL), 1)|'a' has values only in",
        "lance|(1, array(1, NULL))|(1, array(NULL, 1))|'b'",
        "lance|(1, array(array(1), array(2, 3)))|(1, array(array(1, 2), array(3)))|'b'",
        "lance|(1, 0.1D)|(1, 0.10000000001D)|'b'",
        "lance|(1, 9007199254740993L)|(1, 9007199254740992D)|'b'",
        "lance|(1, map(1, 2, 3, 4))|(1, map(1, 4, 3, 2))|'b'",
        "tfrecord|(1, array(1)), (2, array())|(1, array(1)), (2, NULL)|'b'",
        "tfrecord|(1, 0.1D)|(1, 0.1001D)|'b'",
        "tfrecord|(1, int(NULL))|(1, 'x')|'b'",
        "tfrecord|(1, 2)|(1, array(2, 3))|'b'"
      })
  void tellsWhatDiffers(String format, String one, String other, String message) {
    store("SELECT * FROM VALUES " + one + " AS t(a, b)", "parquet", "one");
    store("SELECT * FROM VALUES " + other + " AS t(a, b)", format, "other");
    assertThat(fails(1, "verify", "~/one", "--against", "~/other")).contains("differ", message);
  }

  @Test
  void noticesAFeatureThatTheOtherSideLacks() {
    store("SELECT 1L AS id", "lance", "one");
    store("SELECT 1L AS id, 2L AS extra", "tfrecord", "other");
    assertThat(fails(1, "verify", "~/one", "--against", "~/other"))
        .contains("'extra' has values only in");
  }

  @Test
  void aFolderWithoutFilesDoesNotPass() {
    assertThat(fails(1, "verify", folder.toString())).contains("no files");
  }
}
