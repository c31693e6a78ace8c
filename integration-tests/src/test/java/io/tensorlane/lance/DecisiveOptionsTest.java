package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Options and clauses, pasted from Delta and Iceberg, that decide which rows a statement means. */
@Tag("smoke")
class DecisiveOptionsTest extends LanceTestBase {
  @BeforeEach
  void fill() {
    append("SELECT id, int(id % 5) AS day FROM range(10)");
  }

  private void assertUnchanged() {
    assertThat(latestVersion()).isEqualTo(1);
  }

  private DataFrameWriter<Row> replacing(String condition, String query) {
    return writer(query).mode("overwrite").option("replaceWhere", condition);
  }

  @Test
  void replaceWhereReplacesOnlyTheMatchingRows() throws Exception {
    replacing("day = 1", "SELECT id, 1 AS day FROM range(100, 102)").save(path());
    assertThat(ids(load())).containsExactly(0L, 2L, 3L, 4L, 5L, 7L, 8L, 9L, 100L, 101L);

    replacing("DAY % 2 = 0 and id < 1000", "SELECT 4 AS day, 200 AS id").save(path());
    assertThat(ids(load())).containsExactly(3L, 8L, 100L, 101L, 200L);

    sql("SELECT 300L, 3")
        .write()
        .mode("overwrite")
        .option("replaceWhere", "day = 3")
        .insertInto(name());
    assertThat(ids(load())).containsExactly(100L, 101L, 200L, 300L);

    replacing("day = 1", "SELECT 0 AS id, 1 AS day WHERE false").save(path());
    assertThat(ids(load())).containsExactly(200L, 300L);
  }

  @Test
  void rowsOutsideTheConditionAreRefused() throws IOException {
    List<Path> files = dataFiles();
    Dataset<Row> rows = sql("SELECT id, if(id = 5, 3, 2) AS day FROM range(0, 6, 1, 2)");
    Stream.<ThrowingCallable>of(
            () -> writer(rows).mode("overwrite").option("replaceWhere", "day = 2").save(path()),
            () -> replacing("day = 2", "SELECT 1L AS id").save(path()),
            () -> rows.writeTo(name()).overwrite(functions.expr("day = 2")),
            () -> sql("INSERT INTO $t REPLACE WHERE day IN (1, 2) VALUES (1, null)"))
        .forEach(
            write ->
                assertThat(messages(catchThrowable(write)))
                    .contains("does not match the condition"));
    assertUnchanged();
    assertThat(ids(load())).isEqualTo(range(10));
    assertThat(dataFiles()).containsAll(files);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "day = 1; DROP TABLE x", "rand() < 0.5", "dai = 1", "day IN (SELECT 1)"})
  void aBadConditionChangesNothing(String condition) {
    assertThatThrownBy(() -> replacing(condition, "SELECT 1L AS id, 1 AS day").save(path()));
    assertUnchanged();
  }

  @ParameterizedTest
  @CsvSource({
    "txn_app_id, a",
    "replace_where, day = 1",
    "replaceWher, day = 1",
    "partitionOverwriteMod, dynamic",
    "overwrite-mode, dynamic",
    "version, 1"
  })
  void aWriteRefusesWhatItWouldIgnore(String key, String value) {
    Dataset<Row> rows = sql("SELECT 1L AS id, 1 AS day");
    Stream.<ThrowingCallable>of(
            () -> writer(rows).option(key, value).mode("overwrite").save(path()),
            () -> writer(rows).option(key, value).mode("append").save(path()),
            () -> rows.writeTo(name()).option(key, value).append(),
            () -> rows.writeTo(name()).option(key, value).createOrReplace())
        .forEach(
            write ->
                assertThat(messages(catchThrowable(write))).containsIgnoringCase("'" + key + "'"));
    assertUnchanged();
  }

  @Test
  void replaceWhereIsNotForAnAppend() {
    assertThatThrownBy(
            () ->
                writer("SELECT 1L AS id, 1 AS day")
                    .mode("append")
                    .option("replaceWhere", "day = 1")
                    .save(path()))
        .hasMessageContaining("overwrite");
    assertUnchanged();
  }

  @Test
  void optionsThatAskForWhatHappensAnywayPass() {
    writer("SELECT 1L AS id")
        .option("branch", "main")
        .option("partitionOverwriteMode", "static")
        .option("overwriteSchema", true)
        .mode("overwrite")
        .save(path());
    assertThat(json(load())).containsExactly("{'id':1}");
  }

  @ParameterizedTest
  @CsvSource({"startingVersio, 1", "snapshot-id, 1", "readChangeFeed, true", "versionAsOff, 1"})
  void aReadRefusesWhatItWouldIgnore(String key, String value) {
    Stream.<ThrowingCallable>of(
            () -> reader().option(key, value).load(path()).collectAsList(),
            () -> reader().option(key, value).load(path()).count(),
            () -> spark.read().option(key, value).table(name()).collectAsList(),
            () -> spark.read().option(key, value).table(name()).count())
        .forEach(read -> assertThat(messages(catchThrowable(read))).containsIgnoringCase(key));
  }

  @Test
  void theDynamicModeNeverEmptiesATableWithoutPartitions() {
    assertThatThrownBy(
            () ->
                writer("SELECT 1L AS id, 1 AS day")
                    .option("partitionOverwriteMode", "dynamic")
                    .mode("overwrite")
                    .save(path()))
        .hasMessageContaining("has no partitions");
    assertUnchanged();
  }
}
