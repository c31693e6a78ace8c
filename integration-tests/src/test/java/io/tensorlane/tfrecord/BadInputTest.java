package io.tensorlane.tfrecord;

import static io.tensorlane.tfrecord.ReferenceFiles.example;
import static io.tensorlane.tfrecord.ReferenceFiles.frames;
import static io.tensorlane.tfrecord.ReferenceFiles.framesWithIds;
import static io.tensorlane.tfrecord.ReferenceFiles.withId;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.protobuf.StringValue;
import io.tensorlane.format.DataException;
import io.tensorlane.format.UsageException;
import io.tensorlane.support.Warnings;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class BadInputTest extends SparkTestBase {
  @Test
  void theScansOwnMessageHasTheFileTheOffsetAndTheCause() throws IOException {
    writeWithSecondRecordDamaged();

    assertThatThrownBy(() -> load("id bigint").collectAsList())
        .hasMessageContainingAll("data at byte offset 31", "checksum");
    assertThatThrownBy(this::load)
        .isInstanceOf(DataException.class)
        .hasMessageContainingAll("data at byte offset 31", "checksum");
  }

  @ParameterizedTest
  @EnumSource
  void aValueThatDoesNotFitIsAnErrorInEveryMode(Route route) throws IOException {
    use(route);
    Files.write(folder.resolve("data"), frames(withId(1), withId(1L << 40)));

    for (String mode : List.of("FAILFAST", "DROPMALFORMED")) {
      Dataset<Row> rows = reader().option("mode", mode).schema("id int").load(folder.toString());
      assertThat(messages(catchThrowable(rows::collectAsList)))
          .contains("data at byte offset 31", "feature 'id'", "1099511627776");
    }
  }

  @ParameterizedTest
  @EnumSource
  void droppingGivesTheSameRowsForAnyColumnsAndWarnsOnceAFile(Route route) throws IOException {
    use(route);
    byte[] bytes =
        frames(withId(0), withId(9), StringValue.of("no features in here"), withId(1), withId(9));
    bytes[31] ^= 1;
    Files.write(folder.resolve("data"), Arrays.copyOf(bytes, bytes.length - 3));
    Dataset<Row> rows = reader().option("mode", "dropMalformed").load(folder.toString());

    assertThat(Warnings.during(() -> assertThat(ids(rows)).isEqualTo(range(2))))
        .singleElement()
        .asString()
        .contains("DROPMALFORMED", "data at byte offset 31");
    assertThat(rows.count()).isEqualTo(2);
    if (route == Route.SCAN) {
      assertThat(scanMetrics(rows)).containsEntry("malformedRecordsDropped", 3L);
    }
  }

  @Test
  void checksumsCanBeTurnedOffByOptionOrByHadoopSetting() throws IOException {
    writeWithSecondRecordDamaged();
    assertThat(reader().option("verifyChecksums", false).load(folder.toString()).count())
        .isEqualTo(3);

    spark.conf().set("tensorflow.read.crc32check", false);
    assertThat(load().count()).isEqualTo(3);
    assertThatThrownBy(() -> reader().option("verifyChecksums", true).load(folder.toString()))
        .hasMessageContaining("checksum");
  }

  @Test
  void anOversizedRecordNamesTheOption() throws IOException {
    Files.write(
        folder.resolve("data"),
        frames(withId(0), example("s: bytes_list { value: '" + "x".repeat(2000) + "' }")));

    assertThatThrownBy(() -> reader().option("maxRecordBytes", "1k").load(folder.toString()))
        .hasMessageContainingAll("offset 31", "maxRecordBytes (1024)");
  }

  @Test
  void aParquetFileIsNamedAsSuch() {
    spark.range(1).write().mode(SaveMode.Append).parquet(folder.toString());
    assertThatThrownBy(this::load)
        .hasMessageContainingAll(".snappy.parquet", "not a TFRecord file", "Parquet");
  }

  @ParameterizedTest
  @EnumSource
  void ignoreCorruptFilesKeepsWhatPrecedesTheDamage(Route route) throws IOException {
    use(route);
    splitInto(20);
    writeWithSecondRecordDamaged();
    Files.writeString(folder.resolve("notes"), "not records");
    Files.write(folder.resolve("whole"), frames(withId(1)));

    assertThat(ids(reader().option("ignoreCorruptFiles", true).load(folder.toString())))
        .isEqualTo(range(2));
  }

  @ParameterizedTest
  @EnumSource
  void aFileThatVanishesIsAnErrorUnlessIgnored(Route route) throws IOException {
    use(route);
    Files.write(folder.resolve("stays"), framesWithIds(2));
    Files.write(folder.resolve("goes"), framesWithIds(2));
    Dataset<Row> strict = reader().option("ignoreCorruptFiles", true).load(folder.toString());
    Dataset<Row> lenient = reader().option("ignoreMissingFiles", true).load(folder.toString());
    Files.delete(folder.resolve("goes"));

    assertThat(messages(catchThrowable(strict::collectAsList))).contains("goes");
    assertThat(ids(lenient)).isEqualTo(range(2));
  }

  @Test
  void aFileThatShrinksAfterListingIsAnError() throws IOException {
    Files.write(folder.resolve("data"), framesWithIds(3));
    Dataset<Row> rows = load();
    Files.write(folder.resolve("data"), framesWithIds(2));

    assertThatThrownBy(rows::collectAsList).hasMessageContaining("has changed");
  }

  @ParameterizedTest
  @CsvSource({
    "recordType, Exampel, SequenceExample",
    "mode, PERMISSIVE, DROPMALFORMED",
    "verifyChecksums, ture, true",
    "splittable, 0, false",
    "maxRecordBytes, -1, positive size",
    "maxRecordBytes, 3g, at most",
    "inferenceBytes, lots, 64m",
    "inferArrays, yes, true",
    "bytesAs, text, binary"
  })
  void aBadOptionFailsAtLoad(String option, String value, String remedy) {
    assertThatThrownBy(
            () -> reader().option(option, value).schema("id bigint").load(folder.toString()))
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll(option, "'" + value + "'", remedy);
  }

  @Test
  void aBadSchemaFailsAtLoad() {
    assertThatThrownBy(() -> load("m array<void>"))
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll("'m'", "Cast");
    assertThatThrownBy(
            () ->
                reader()
                    .option("recordType", "ByteArray")
                    .schema("s string")
                    .load(folder.toString()))
        .hasMessageContaining("one binary column");
  }

  @Test
  void aNearMissOfAnOptionIsPointedOutWithoutItsValue() {
    Runnable load =
        () ->
            reader()
                .option("recordTyp", "secret")
                .option("fs.some.key", "x")
                .schema("id bigint")
                .load(folder.toString());

    assertThat(Warnings.during(load))
        .singleElement()
        .asString()
        .contains("'recordTyp'", "'recordType'")
        .doesNotContain("secret");
  }

  private void writeWithSecondRecordDamaged() throws IOException {
    byte[] bytes = framesWithIds(3);
    bytes[61] ^= 1;
    Files.write(folder.resolve("data"), bytes);
  }
}
