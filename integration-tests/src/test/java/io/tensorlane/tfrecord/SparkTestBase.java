package io.tensorlane.tfrecord;

import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.connector.interop.ScalaCollections;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** One local Spark for all tests, with a new session and an empty folder for each. */
abstract class SparkTestBase {
  private static final SparkSession ROOT =
      SparkSession.builder()
          .master("local[2]")
          .config("spark.ui.enabled", false)
          .config("spark.sql.shuffle.partitions", 2)
          .config("spark.sql.session.timeZone", "Asia/Kolkata")
          .config("spark.sql.warehouse.dir", "warehouse-" + UUID.randomUUID())
          .getOrCreate();

  /** The two ways in which Spark reads a file source. */
  enum Route {
    SCAN,
    FILE_FORMAT
  }

  final SparkSession spark = ROOT.newSession();

  @TempDir Path folder;

  @BeforeEach
  void activateSession() {
    SparkSession.setActiveSession(spark);
  }

  void use(Route route) {
    spark.conf().set("spark.sql.sources.useV1SourceList", route == Route.SCAN ? "" : "tfrecord");
  }

  void splitInto(long bytes) {
    spark.conf().set("spark.sql.files.maxPartitionBytes", bytes);
  }

  DataFrameReader reader() {
    return spark.read().format("tfrecord");
  }

  Dataset<Row> load() {
    return reader().load(folder.toString());
  }

  Dataset<Row> load(String schema) {
    return reader().schema(schema).load(folder.toString());
  }

  static DataFrameWriter<Row> writer(Dataset<Row> rows) {
    return rows.write().format("tfrecord");
  }

  /** Adds the rows of a query to the folder. */
  void append(String query) {
    writer(spark.sql(query)).mode(SaveMode.Append).save(folder.toString());
  }

  static List<String> json(Dataset<Row> rows) {
    return rows.toJSON().collectAsList().stream().map(row -> row.replace('"', '\'')).toList();
  }

  static List<Long> ids(Dataset<Row> rows) {
    return rows.selectExpr("bigint(id)").as(Encoders.LONG()).collectAsList().stream()
        .sorted()
        .toList();
  }

  static List<Long> range(long count) {
    return LongStream.range(0, count).boxed().toList();
  }

  /** Runs the query and gives the metrics of its scan of TFRecord files. */
  Map<String, Long> scanMetrics(Dataset<Row> query) {
    spark.conf().set("spark.sql.adaptive.enabled", false);
    query.collectAsList();
    SparkPlan scan =
        ScalaCollections.toList(query.queryExecution().executedPlan().collectLeaves()).stream()
            .filter(BatchScanExec.class::isInstance)
            .findFirst()
            .orElseThrow();
    return Stream.of("filesRead", "recordsRead", "recordBytesRead", "malformedRecordsDropped")
        .collect(Collectors.toMap(name -> name, name -> scan.metrics().apply(name).value()));
  }

  static List<Path> dataFiles(Path under) throws IOException {
    try (Stream<Path> files = Files.walk(under)) {
      return files
          .filter(file -> file.getFileName().toString().startsWith("part-"))
          .sorted()
          .toList();
    }
  }

  /** All messages of a failure. On the file format's route, Spark 4 puts its own on top. */
  static String messages(Throwable failure) {
    assertThat(failure).isNotNull();
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .map(Throwable::getMessage)
        .collect(Collectors.joining("\n"));
  }
}
