package io.tensorlane.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Writes the workloads in both formats, and has a Python script time them in TensorFlow. */
final class LoaderCost {
  static final String PYTHON = "tensorlane.python";
  static final String SCRIPT = "tensorlane.loaders";

  private static final int FILES = 4;
  private static final Map<Workload, String> VECTORS =
      Map.of(
          Workload.TOKENS,
          "tokens:2048",
          Workload.ADS,
          IntStream.range(0, 4)
              .mapToObj("embedding_%d:128"::formatted)
              .collect(Collectors.joining(",")));

  private LoaderCost() {}

  public static void main(String[] args) throws Exception {
    List<String> command =
        new ArrayList<>(List.of(System.getProperty(PYTHON), System.getProperty(SCRIPT), args[0]));
    try (SparkSession spark = StandaloneSection.spark(2)) {
      for (Workload workload :
          List.of(Workload.CLICKS, Workload.ADS, Workload.TOKENS, Workload.IMAGES)) {
        Dataset<Row> rows =
            GeneratedRows.load(spark, workload, workload.rows(Double.parseDouble(args[1])), FILES);
        String path = args[0] + "/" + workload;
        rows.write().format("tfrecord").save(path + ".tfrecord");
        rows.write()
            .format("lance")
            .option("vectorColumns", VECTORS.getOrDefault(workload, ""))
            .save(path + ".lance");
        command.add(workload.toString());
      }
    }
    System.exit(new ProcessBuilder(command).inheritIO().start().waitFor());
  }
}
