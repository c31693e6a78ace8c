package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LanceFaultsTest extends LanceTestBase {
  private static volatile CountDownLatch reached = new CountDownLatch(1);

  @Test
  void racingAppendsAllLand() {
    assertThat(
            race(
                8,
                writer ->
                    IntStream.range(0, 3)
                        .forEach(turn -> append("SELECT " + (writer * 3 + turn) + "L AS id"))))
        .containsOnlyNulls();
    assertThat(ids(load())).isEqualTo(range(24));
    assertThat(latestVersion()).isEqualTo(24);
  }

  @Test
  void oneOfRacingCreatesWins() throws IOException {
    List<Throwable> failures =
        race(6, writer -> writer("SELECT " + writer + "L AS id").save(path()));
    assertThat(failures)
        .filteredOn(Objects::nonNull)
        .hasSize(5)
        .allMatch(failure -> messages(failure).contains("already exists"));
    assertThat(ids(load()))
        .containsExactly(
            (long) IntStream.range(0, 6).filter(writer -> failures.get(writer) == null).sum());
    assertThat(dataFiles()).hasSize(1);
  }

  @Test
  void aFailedTaskLeavesTheTableAsItWas() throws Exception {
    append("SELECT 0L AS id");
    List<Path> before = dataFiles();
    Dataset<Row> rows =
        spark.sql(
            "SELECT if(id = 3500, raise_error('broken'), id) AS id FROM range(0, 4000, 1, 4)");
    assertThat(
            messages(
                catchThrowable(
                    () ->
                        writer(rows)
                            .option("max_rows_per_file", 300)
                            .mode(SaveMode.Overwrite)
                            .save(path()))))
        .contains("broken");
    leavesNothingBehind();
    assertThat(ids(load())).containsExactly(0L);
    assertThat(dataFiles()).isEqualTo(before);
  }

  @Test
  void aFailureInsideLanceEndsTheTask() throws IOException {
    Files.writeString(
        Files.createDirectory(Path.of(path())).resolve("data"), "a file where the folder belongs");
    Throwable failure =
        catchThrowable(
            () -> writer("SELECT id FROM range(100000)").option("batch_size", 10).save(path()));
    assertThat(messages(failure)).contains("Could not write to the Lance table " + path());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aReadThatStopsEarlyLeavesNothing(boolean columnar) {
    append("SELECT id, string(id) AS text FROM range(50000)");
    Dataset<Row> table =
        reader().option("columnar", columnar).option("batch_size", 100).load(path());
    assertThat(table.where("id % 2 = 0").limit(3).collectAsList()).hasSize(3);
    assertThat(
            messages(
                catchThrowable(
                    table.selectExpr("assert_true(id != 777, 'broken')")::collectAsList)))
        .contains("broken");
    // The thread that feeds the pipe is still reading when the task ends.
    assertThat(table.javaRDD().pipe("cat").take(1)).containsExactly("[0,0]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void readingAheadKeepsTheOrderAndLeavesNothing(boolean columnar) {
    Dataset<Row> rows =
        spark.sql(
            "SELECT id, id + 1 a, id + 2 b, id + 3 c, -id d, string(id) e, hex(id) f, bin(id) g FROM range(0, 5000, 1, 1)");
    writer(rows).save(path());
    Dataset<Row> table =
        reader().option("columnar", columnar).option("batch_size", 70).load(path());

    assertThat(table.collectAsList().equals(rows.collectAsList())).isTrue();
    assertThat(table.javaRDD().take(500)).hasSize(500);
    assertThat(
            messages(
                catchThrowable(
                    table.where("assert_true(id != 777, 'broken') IS NULL")::collectAsList)))
        .contains("broken");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCancelledJobLeavesNothing(boolean interrupt) throws Exception {
    append("SELECT id FROM range(200000)");
    List<Path> before = dataFiles();
    reached = new CountDownLatch(1);
    Dataset<Row> slow =
        reader()
            .option("batch_size", 100)
            .load(path())
            .as(Encoders.LONG())
            .map(
                (org.apache.spark.api.java.function.MapFunction<Long, Long>)
                    LanceFaultsTest::dawdle,
                Encoders.LONG())
            .toDF("id");
    CompletableFuture<Throwable> job =
        CompletableFuture.supplyAsync(
            () -> {
              spark.sparkContext().setJobGroup("doomed", "", interrupt);
              return catchThrowable(
                  () ->
                      writer(slow)
                          .option("batch_size", 100)
                          .option("max_rows_per_file", 300)
                          .mode(SaveMode.Append)
                          .save(path()));
            },
            task -> new Thread(task).start());
    reached.await();
    spark.sparkContext().cancelJobGroup("doomed");
    assertThat(messages(job.join())).contains("cancelled");
    leavesNothingBehind();
    assertThat(latestVersion()).isEqualTo(1);
    assertThat(dataFiles()).isEqualTo(before);
  }

  private static long dawdle(long id) throws InterruptedException {
    if (id % 100_000 > 1000) {
      reached.countDown();
      Thread.sleep(5);
    }
    return id;
  }
}
