package io.tensorlane.tfrecord;

import io.tensorlane.support.LocalSparkTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.execution.SparkPlan;

/** Ways to read and write TFRecord files in a test's folder. */
abstract class SparkTestBase extends LocalSparkTest {
  /** The two ways in which Spark reads a file source. */
  enum Route {
    SCAN,
    FILE_FORMAT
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

  /** Runs the query and gives the metrics of its scan of TFRecord files. */
  Map<String, Long> scanMetrics(Dataset<Row> query) {
    SparkPlan scan = runScan(query);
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
}
