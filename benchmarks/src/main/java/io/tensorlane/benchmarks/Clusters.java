package io.tensorlane.benchmarks;

import io.tensorlane.api.LanceTable;
import io.tensorlane.api.VectorSearch;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** A table of clustered vectors, and queries whose true neighbours are known. */
final class Clusters {
  static final int QUERIES = 300;
  static final int RESULTS = 10;

  private static final int DIMENSION = 128;
  private static final int CLUSTERS = 1000;

  final List<float[]> queries =
      LongStream.range(0, QUERIES).mapToObj(query -> vector(-1 - query)).toList();
  final LanceTable table;
  final String path;
  private final SparkSession spark;
  private final List<Set<Long>> truth;

  Clusters(SparkSession spark, String path, double size) {
    this.spark = spark;
    this.path = path;
    int rows = (int) Math.max(CLUSTERS, size);
    spark
        .udf()
        .register(
            "vector",
            (org.apache.spark.sql.api.java.UDF1<Long, float[]>) Clusters::vector,
            DataTypes.createArrayType(DataTypes.FloatType));
    spark
        .range(0, rows, 1, 4)
        .selectExpr("id", "vector(id) AS v")
        .write()
        .format("lance")
        .option("vectorColumns", "v:" + DIMENSION)
        .save(path);
    table = LanceTable.forPath(spark, path);
    List<float[]> stored = LongStream.range(0, rows).mapToObj(Clusters::vector).toList();
    truth = queries.parallelStream().map(query -> bruteForce(stored, query)).toList();
  }

  VectorSearch search() {
    return table.vectorSearch("v").select("id").numResults(RESULTS);
  }

  /** In one task. The results come query by query. */
  List<Long> join(VectorSearch search) {
    Dataset<Row> batch =
        spark.createDataFrame(
            queries.stream().map(query -> RowFactory.create((Object) query)).toList(),
            StructType.fromDDL("query ARRAY<FLOAT>"));
    return search
        .nearestJoin(batch.coalesce(1), "query")
        .select("neighbor.id")
        .as(Encoders.LONG())
        .collectAsList();
  }

  double recall(List<Long> found) {
    if (found.size() != QUERIES * RESULTS) {
      throw new IllegalStateException("The searches gave " + found.size() + " rows");
    }
    return IntStream.range(0, found.size())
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
