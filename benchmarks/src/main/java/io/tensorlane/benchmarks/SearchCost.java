package io.tensorlane.benchmarks;

import io.tensorlane.api.VectorSearch;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.sql.SparkSession;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/** Sets a nearest-neighbour join beside a loop over the bare SDK, with the same queries. */
final class SearchCost {
  private static final int ROWS = 200_000;
  private static final int LEAST_PROBES = 20;
  private static final int ROUNDS = 3;

  private final Clusters data;

  private SearchCost(Clusters data) {
    this.data = data;
  }

  public static void main(String[] args) throws Exception {
    try (SparkSession spark = StandaloneSection.spark(1)) {
      Clusters data = new Clusters(spark, args[0] + "/table", ROWS * Double.parseDouble(args[1]));
      SearchCost cost = new SearchCost(data);
      System.out.println(
          "| Index | Recall | SDK's recall | Queries a second | SDK's | Times as fast | One search, ms |\n| --- | --- | --- | --- | --- | --- | --- |");
      System.out.println("| None | " + cost.measure(data.search(), 1));
      data.table.createIndex("v", "IVF_FLAT");
      System.out.println("| IVF_FLAT | " + cost.measure(data.search(), 1));
      data.table.createIndex("v", "IVF_PQ");
      System.out.println("| IVF_PQ | " + cost.measure(data.search(), 10) + "\n");
    }
  }

  /** The join has its default settings. */
  private String measure(VectorSearch search, int refineFactor) throws Exception {
    try (org.lance.Dataset opened = org.lance.Dataset.open().uri(data.path).build()) {
      double recall = data.recall(data.join(search));
      double sdkRecall = data.recall(searchWithSdk(opened, refineFactor));
      List<Double> ours = new ArrayList<>();
      List<Double> sdk = new ArrayList<>();
      List<Double> single = new ArrayList<>();
      for (int round = 0; round < ROUNDS; round++) {
        ours.add(StandaloneSection.millis(() -> data.join(search)));
        sdk.add(StandaloneSection.millis(() -> searchWithSdk(opened, refineFactor)));
        for (float[] query : data.queries.subList(0, 10)) {
          single.add(StandaloneSection.millis(() -> search.nearestTo(query).collectAsList()));
        }
      }
      return String.format(
          Locale.ROOT,
          "%.3f | %.3f | %.0f | %.0f | %.1f | %.0f |",
          recall,
          sdkRecall,
          Clusters.QUERIES * 1e3 / Results.median(ours),
          Clusters.QUERIES * 1e3 / Results.median(sdk),
          Results.median(sdk) / Results.median(ours),
          Results.median(single));
    }
  }

  @SuppressWarnings("try") // Nothing interrupts the closing of the scanner.
  private List<Long> searchWithSdk(org.lance.Dataset table, int refineFactor) throws Exception {
    List<Long> found = new ArrayList<>();
    for (float[] query : data.queries) {
      Query nearest =
          new Query.Builder()
              .setColumn("v")
              .setKey(query)
              .setK(Clusters.RESULTS)
              .setMinimumNprobes(LEAST_PROBES)
              .setRefineFactor(refineFactor)
              .build();
      try (LanceScanner scanner =
              table.newScan(
                  new ScanOptions.Builder()
                      .columns(List.of("id", "_distance"))
                      .nearest(nearest)
                      .build());
          ArrowReader batches = scanner.scanBatches()) {
        while (batches.loadNextBatch()) {
          BigIntVector ids = (BigIntVector) batches.getVectorSchemaRoot().getVector(0);
          IntStream.range(0, ids.getValueCount()).forEach(i -> found.add(ids.get(i)));
        }
      }
    }
    return found;
  }
}
