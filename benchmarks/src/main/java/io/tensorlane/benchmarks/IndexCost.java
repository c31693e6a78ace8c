package io.tensorlane.benchmarks;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Executors;
import org.apache.spark.sql.SparkSession;
import org.lance.index.DistanceType;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.vector.VectorIndexParams;

/** Sets a vector index that tasks build in segments beside one that the bare SDK builds whole. */
final class IndexCost {
  private static final int ROWS = 1_000_000;
  private static final int SEGMENTS = 4;
  private static final int SUB_VECTORS = 16;
  private static final int BITS = 8;
  private static final int ITERATIONS = 50;

  private IndexCost() {}

  public static void main(String[] args) throws Exception {
    double rows = ROWS * Double.parseDouble(args[1]);
    int partitions = (int) Math.sqrt(rows);
    try (SparkSession spark = StandaloneSection.spark(2)) {
      Clusters data = new Clusters(spark, args[0] + "/table", rows);
      System.out.println("| Index | Built by | Seconds | Recall |\n| --- | --- | --- | --- |");
      for (IndexType type : List.of(IndexType.IVF_FLAT, IndexType.IVF_PQ)) {
        Map<String, Integer> options =
            Map.of("num_segments", SEGMENTS, "num_partitions", partitions);
        measure(
            data,
            type + " | " + SEGMENTS + " tasks",
            () -> data.table.createIndex("v", type.name(), options));
        measure(data, type + " | The SDK", () -> buildWhole(data.path, type, partitions));
      }
    }
  }

  private static void buildWhole(String path, IndexType type, int partitions) {
    VectorIndexParams vectors =
        type == IndexType.IVF_FLAT
            ? VectorIndexParams.ivfFlat(partitions, DistanceType.L2)
            : VectorIndexParams.ivfPq(partitions, BITS, SUB_VECTORS, DistanceType.L2, ITERATIONS);
    try (org.lance.Dataset table = org.lance.Dataset.open().uri(path).build()) {
      table.createIndex(
          IndexOptions.builder(
                  List.of("v"), type, IndexParams.builder().setVectorIndexParams(vectors).build())
              .withIndexName("v_idx")
              .replace(true)
              .build());
    }
  }

  private static void measure(Clusters data, String name, Runnable build) throws Exception {
    double millis = StandaloneSection.millis(Executors.callable(build));
    System.out.printf(
        Locale.ROOT,
        "| %s | %.0f | %.3f |%n",
        name,
        millis / 1e3,
        data.recall(data.join(data.search())));
  }
}
