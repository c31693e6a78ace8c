package io.tensorlane.benchmarks;

import io.tensorlane.api.LanceTable;
import io.tensorlane.api.VectorSearch;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/**
 * Sets a nearest-neighbour join beside a loop over the bare SDK, with the same queries and
 * settings.
 */
final class SearchCost {
  private static final int ROWS = 200_000;
  private static final int DIMENSION = 128;
  private static final int CLUSTERS = 1000;
  private static final int QUERIES = 300;
  private static final int JUDGED_QUERIES = 200;
  private static final int RESULTS = 10;
  private static final int PROBES = 20;
  private static final int ROUNDS = 3;

  private final List<float[]> queries =
      LongStream.range(0, QUERIES).mapToObj(query -> vector(-1 - query)).toList();
  private final SparkSession spark;
  private final String path;
  private final List<Set<Long>> truth;

  private SearchCost(SparkSession spark, String path, int rows) {
    this.spark = spark;
    this.path = path;
    spark
        .udf()
        .register(
            "vector",
            (org.apache.spark.sql.api.java.UDF1<Long, float[]>) SearchCost::vector,
            DataTypes.createArrayType(DataTypes.FloatType));
    spark
        .range(0, rows, 1, 4)
        .selectExpr("id", "vector(id) AS v")
        .write()
        .format("lance")
        .option("vectorColumns", "v:" + DIMENSION)
        .save(path);
    List<float[]> stored = LongStream.range(0, rows).mapToObj(SearchCost::vector).toList();
    truth = queries.stream().limit(JUDGED_QUERIES).map(query -> bruteForce(stored, query)).toList();
  }

  public static void main(String[] args) throws Exception {
    try (SparkSession spark = StandaloneSection.spark(1)) {
      SearchCost cost =
          new SearchCost(
              spark,
              args[0] + "/table",
              (int) Math.max(CLUSTERS, ROWS * Double.parseDouble(args[1])));
      System.out.println(
          "| Index | refine_factor | Recall | SDK's recall | Queries a second | SDK's | Time against the SDK | One search, ms |\n| --- | --- | --- | --- | --- | --- | --- | --- |");
      LanceTable table = LanceTable.forPath(spark, cost.path);
      table.createIndex("v", "IVF_FLAT");
      System.out.println("| IVF_FLAT | " + cost.measure(table, 1));
      table.createIndex("v", "IVF_PQ");
      System.out.println("| IVF_PQ | " + cost.measure(table, 1));
      System.out.println("| IVF_PQ | " + cost.measure(table, 10) + "\n");
    }
  }

  private String measure(LanceTable table, int refineFactor) throws Exception {
    VectorSearch search =
        table
            .vectorSearch("v")
            .select("id")
            .numResults(RESULTS)
            .nprobes(PROBES)
            .refineFactor(refineFactor);
    Dataset<Row> batch =
        spark.createDataFrame(
            queries.stream().map(query -> RowFactory.create((Object) query)).toList(),
            StructType.fromDDL("query ARRAY<FLOAT>"));
    Callable<List<Long>> join =
        () ->
            search
                .nearestJoin(batch.repartition(1), "query")
                .select("neighbor.id")
                .as(Encoders.LONG())
                .collectAsList();
    try (org.lance.Dataset opened = org.lance.Dataset.open().uri(path).build()) {
      Callable<List<Long>> loop = () -> searchWithSdk(opened, refineFactor);
      double recall = recall(join.call());
      double sdkRecall = recall(loop.call());
      List<Double> ours = new ArrayList<>();
      List<Double> sdk = new ArrayList<>();
      List<Double> single = new ArrayList<>();
      for (int round = 0; round < ROUNDS; round++) {
        ours.add(StandaloneSection.millis(join));
        sdk.add(StandaloneSection.millis(loop));
        for (float[] query : queries.subList(0, 10)) {
          single.add(StandaloneSection.millis(() -> search.nearestTo(query).collectAsList()));
        }
      }
      return String.format(
          Locale.ROOT,
          "%d | %.3f | %.3f | %.0f | %.0f | %.2fx | %.0f |",
          refineFactor,
          recall,
          sdkRecall,
          QUERIES * 1e3 / Results.median(ours),
          QUERIES * 1e3 / Results.median(sdk),
          Results.median(ours) / Results.median(sdk),
          Results.median(single));
    }
  }

  @SuppressWarnings("try") // Nothing interrupts the closing of the scanner.
  private List<Long> searchWithSdk(org.lance.Dataset table, int refineFactor) throws Exception {
    List<Long> found = new ArrayList<>();
    for (float[] query : queries) {
      Query nearest =
          new Query.Builder()
              .setColumn("v")
              .setKey(query)
              .setK(RESULTS)
              .setMinimumNprobes(PROBES)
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

  /** The results come query by query. */
  private double recall(List<Long> found) {
    if (found.size() != QUERIES * RESULTS) {
      throw new IllegalStateException("The searches gave " + found.size() + " rows");
    }
    return IntStream.range(0, JUDGED_QUERIES * RESULTS)
        .map(i -> truth.get(i / RESULTS).contains(found.get(i)) ? 1 : 0)
        .average()
        .orElseThrow();
  }

  private static Set<Long> bruteForce(List<float[]> stored, float[] query) {
    double[] distances = new double[stored.size()];
    for (int id = 0; id < distances.length; id++) {
      float[] vector = stored.get(id);
      for (int i = 0; i < DIMENSION; i++) {
        distances[id] += (vector[i] - query[i]) * (vector[i] - query[i]);
      }
    }
    double farthest =
        DoubleStream.of(distances).sorted().skip(RESULTS - 1).findFirst().orElseThrow();
    return LongStream.range(0, distances.length)
        .filter(id -> distances[(int) id] <= farthest)
        .boxed()
        .collect(Collectors.toSet());
  }

  /** A point of a cluster that is as wide as the clusters are apart. */
  private static float[] vector(long id) {
    SplittableRandom own = new SplittableRandom(id);
    SplittableRandom centre = new SplittableRandom(Long.MAX_VALUE - own.nextInt(CLUSTERS));
    float[] vector = new float[DIMENSION];
    for (int i = 0; i < DIMENSION; i++) {
      vector[i] = (float) (centre.nextGaussian() + own.nextGaussian());
    }
    return vector;
  }
}
