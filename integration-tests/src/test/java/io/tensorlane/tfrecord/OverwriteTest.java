package io.tensorlane.tfrecord;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.spark.internal.io.FileNameSpec;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.execution.datasources.SQLHadoopMapReduceCommitProtocol;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Option;

/** An overwrite leaves the old rows or the new ones. */
@Tag("smoke")
class OverwriteTest extends SparkTestBase {
  /** Its first task succeeds, and its last row cannot be written. */
  private static final String FAILING =
      "SELECT IF(id = 13, 16777217D, id) AS id, int(id % 2) AS p FROM range(10, 14, 1, 2)";

  private static final String GOOD =
      "SELECT double(id) AS id, int(id % 2) + 1 AS p FROM range(10, 14, 1, 2)";
  private static final List<Long> NEW = List.of(10L, 11L, 12L, 13L);

  private static volatile Runnable afterPublishing = () -> {};

  /** A committer of the cluster's choice, at whose last step a test can look or fail. */
  public static final class WatchedCommitter extends FileOutputCommitter {
    public WatchedCommitter(org.apache.hadoop.fs.Path output, TaskAttemptContext task)
        throws IOException {
      super(output, task);
    }

    @Override
    public void commitJob(JobContext job) throws IOException {
      super.commitJob(job);
      afterPublishing.run();
    }
  }

  /** A protocol of the cluster's choice, whose tasks write straight to names without a job's id. */
  public static final class DirectProtocol extends SQLHadoopMapReduceCommitProtocol {
    private static final long serialVersionUID = 1L;
    private final String output;

    public DirectProtocol(String jobId, String output, boolean dynamic) {
      super(jobId, output, dynamic);
      this.output = output;
    }

    @Override
    public String newTaskTempFile(
        TaskAttemptContext task, Option<String> partition, FileNameSpec name) {
      return "%s/%s/direct-%d"
          .formatted(output, partition.get(), task.getTaskAttemptID().getTaskID().getId());
    }
  }

  @AfterEach
  void forget() {
    afterPublishing = () -> {};
    spark.sql("DROP TABLE IF EXISTS replaced");
  }

  private Dataset<Row> old() {
    return spark.range(0, 4, 1, 1).selectExpr("double(id) AS id", "int(id % 2) AS p");
  }

  private static DataFrameWriter<Row> overwrite(Dataset<Row> rows) {
    return writer(rows).mode(SaveMode.Overwrite).partitionBy("p");
  }

  private void save(Dataset<Row> rows) {
    overwrite(rows).save(folder.toString());
  }

  private static void assertRefusesTheValue(Runnable write) {
    assertThat(messages(catchThrowable(write::run))).contains("would read back as");
  }

  private static List<String> names(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries
          .map(entry -> entry.getFileName().toString())
          .filter(name -> !name.endsWith(".crc"))
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "mapreduce.fileoutputcommitter.algorithm.version, 2",
    "spark.sql.optimizer.plannedWrite.enabled, false",
    "spark.sql.adaptive.enabled, true"
  })
  void aFailedJobLeavesTheOldFiles(String setting, String value) throws IOException {
    spark.conf().set(setting, value);
    save(old());

    assertRefusesTheValue(() -> save(spark.sql(FAILING)));
    assertThat(ids(load())).isEqualTo(range(4));
    assertThat(names(folder)).contains("_SUCCESS");

    save(spark.sql(GOOD).repartition(2));
    assertThat(ids(load())).isEqualTo(NEW);
    assertThat(names(folder)).contains("_SUCCESS", "p=1", "p=2").doesNotContain("p=0");
  }

  @ParameterizedTest
  @EnumSource
  void itMayReadWhatItReplaces(Route route) {
    use(route);
    save(old());

    writer(load().where("p = 1").drop("p").where("id > 1"))
        .mode(SaveMode.Overwrite)
        .save(folder + "/p=1");
    assertThat(ids(load())).containsExactly(0L, 2L, 3L);

    save(load().where("id > 0"));
    assertThat(ids(load())).containsExactly(2L, 3L);
  }

  @Test
  void insertOverwriteKeepsEachPartitionUntilItCommits() throws IOException {
    overwrite(old()).saveAsTable("replaced");
    spark.sql("ALTER TABLE replaced ADD PARTITION (p = 7) LOCATION '%s'".formatted(folder));
    spark.sql("INSERT INTO replaced VALUES (4, 7)");

    for (String insert :
        List.of(
            "%s",
            "PARTITION (p = 1) SELECT id FROM (%s)", "PARTITION (p = 7) SELECT id FROM (%s)")) {
      assertRefusesTheValue(
          () -> spark.sql("INSERT OVERWRITE replaced " + insert.formatted(FAILING)));
    }
    assertRefusesTheValue(
        () ->
            spark.sql(
                "INSERT OVERWRITE DIRECTORY '%s' USING tfrecord %s".formatted(folder, FAILING)));
    assertThat(ids(spark.table("replaced"))).isEqualTo(range(5));

    spark.sql("INSERT OVERWRITE replaced PARTITION (p = 7) VALUES (9)");
    assertThat(ids(spark.table("replaced"))).containsExactly(0L, 1L, 2L, 3L, 9L);

    spark.sql("INSERT OVERWRITE replaced " + GOOD);
    assertThat(ids(spark.table("replaced"))).isEqualTo(NEW);
    assertThat(json(spark.sql("SHOW PARTITIONS replaced")))
        .containsExactly("{'partition':'p=1'}", "{'partition':'p=2'}");
    assertThat(folder).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void saveAsTableKeepsTheTableUntilItsReplacementIsComplete(boolean external) throws Exception {
    Map<String, String> place = external ? Map.of("path", folder.toString()) : Map.of();
    overwrite(old()).options(place).saveAsTable("replaced");
    List<String> tables = json(spark.sql("SHOW TABLES"));

    assertRefusesTheValue(
        () -> overwrite(spark.sql(FAILING)).options(place).saveAsTable("replaced"));
    assertThatThrownBy(
            () ->
                overwrite(old())
                    .options(place)
                    .option("replaceWhere", "p = 1")
                    .saveAsTable("replaced"))
        .hasMessageContaining("'replaceWhere'");
    assertThatThrownBy(
            () -> overwrite(old()).options(place).partitionBy("nope").saveAsTable("replaced"))
        .hasMessageContaining("nope");
    assertThatThrownBy(
            () -> spark.sql("CREATE OR REPLACE TABLE replaced USING tfrecord AS " + GOOD))
        .hasMessageContaining("REPLACE TABLE");
    assertThat(ids(spark.table("replaced"))).isEqualTo(range(4));
    assertThat(spark.catalog().getTable("replaced").tableType())
        .isEqualTo(external ? "EXTERNAL" : "MANAGED");

    Dataset<Row> ownFiles = reader().load(spark.table("replaced").inputFiles());
    overwrite(ownFiles.selectExpr("bigint(id) + 10 AS id", "'x' AS p", "1 AS added"))
        .options(place)
        .saveAsTable("replaced");
    assertThat(ids(spark.table("replaced").where("p = 'x' AND added = 1"))).isEqualTo(NEW);
    assertThat(spark.table("replaced").count()).isEqualTo(4);
    assertThat(spark.catalog().getTable("replaced").tableType())
        .isEqualTo(external ? "EXTERNAL" : "MANAGED");
    assertThat(json(spark.sql("SHOW TABLES"))).isEqualTo(tables);
  }

  @Test
  void saveAsTableRefusesTheOptionsThatItWouldIgnore() {
    overwrite(old()).saveAsTable("replaced");

    assertThatThrownBy(
            () ->
                overwrite(old().where("p = 1"))
                    .option("partitionOverwriteMode", "dynamic")
                    .saveAsTable("replaced"))
        .hasMessageContaining("insertInto");
    assertThatThrownBy(
            () ->
                overwrite(old())
                    .mode(SaveMode.Append)
                    .option("txnAppId", "job")
                    .saveAsTable("replaced"))
        .hasMessageContaining("'txnAppId'");

    assertThat(ids(spark.table("replaced"))).isEqualTo(range(4));
  }

  @Test
  void otherFormatsAndDropsAreLeftToSpark() {
    old().write().parquet(folder + "/parquet");
    overwrite(old()).saveAsTable("replaced");
    overwrite(old()).saveAsTable("replaced");
    spark.sql("DROP TABLE replaced");
    assertThat(spark.catalog().tableExists("replaced")).isFalse();

    old().write().saveAsTable("replaced");
    overwrite(old()).saveAsTable("replaced");
    spark.sql(GOOD).write().mode(SaveMode.Overwrite).saveAsTable("replaced");

    assertThat(ids(spark.table("replaced"))).isEqualTo(NEW);
    assertThat(spark.conf().get("spark.sql.sources.commitProtocolClass"))
        .startsWith("org.apache.spark");
  }

  @ParameterizedTest
  @EnumSource
  void aReadInTheMidstOfTheCommitIsAnErrorAndAFailedCommitIsTakenBack(Route route)
      throws IOException {
    use(route);
    save(old());
    spark.conf().set("spark.sql.sources.outputCommitterClass", WatchedCommitter.class.getName());
    List<Throwable> reads = new ArrayList<>();
    afterPublishing =
        () -> {
          reads.add(catchThrowable(this::load));
          reads.add(catchThrowable(() -> load("id double").where("p = 1").first()));
          assertThat(folder.resolve("_SUCCESS")).doesNotExist();
          throw new IllegalStateException("the store is down");
        };

    assertThat(messages(catchThrowable(() -> save(spark.sql(GOOD))))).contains("the store is down");

    assertThat(reads)
        .hasSize(2)
        .allSatisfy(read -> assertThat(messages(read)).contains("both old and new rows"));
    assertThat(ids(load())).isEqualTo(range(4));
    assertThat(names(folder)).contains("_SUCCESS");
  }

  @Test
  void whatAKilledJobLeftIsReplacedToo() throws IOException {
    spark.conf().set("spark.sql.sources.outputCommitterClass", FileOutputCommitter.class.getName());
    save(old());
    Files.writeString(folder.resolve("p=0/part-unfinished-overwrite-1"), "marker");
    Files.write(
        Files.createDirectories(folder.resolve("_temporary/0/task_1_0000_m_000009/p=5"))
            .resolve("part-0"),
        ReferenceFiles.framesWithIds(1));

    save(spark.sql(GOOD));

    assertThat(ids(load())).isEqualTo(NEW);
    assertThat(names(folder))
        .filteredOn(name -> !name.startsWith(".tensorlane-schema"))
        .containsExactly("_SUCCESS", "p=1", "p=2");
  }

  @Test
  void aChosenProtocolStaysInPlace() throws IOException {
    save(old());
    spark.conf().set("spark.sql.sources.commitProtocolClass", DirectProtocol.class.getName());

    save(spark.sql(GOOD));

    assertThat(ids(load())).isEqualTo(NEW);
    assertThat(names(folder.resolve("p=1"))).containsExactly("direct-0", "direct-1");
  }

  @Test
  void nothingBehindALinkIsDeleted() throws IOException {
    Path archive = folder.resolve("archive");
    writer(old().drop("p")).save(archive.toString());
    Path target = Files.createDirectory(folder.resolve("out"));
    Files.createSymbolicLink(target.resolve("p=1"), archive);

    overwrite(spark.sql(GOOD)).save(target.toString());

    assertThat(ids(reader().load(target.toString()))).isEqualTo(NEW);
    assertThat(ids(reader().load(archive.toString()))).isEqualTo(range(4));
  }

  @Test
  void aFileIsNotReplacedByAFolder() throws IOException {
    Path file = Files.write(folder.resolve("data"), ReferenceFiles.framesWithIds(4));

    assertThat(messages(catchThrowable(() -> overwrite(old()).save(file.toString()))))
        .contains("because it is a file");

    assertThat(ids(load())).isEqualTo(range(4));
  }

  @Test
  void aSessionThatWasNeverActiveIsSafeToo() {
    save(old());

    assertRefusesTheValue(() -> save(spark.newSession().sql(FAILING)));

    assertThat(ids(load())).isEqualTo(range(4));
  }
}
