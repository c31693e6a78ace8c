package io.tensorlane.lance;

import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Seeded vectors, and their neighbours by brute force. */
record Embeddings(List<float[]> vectors) {
  static final int DIMENSION = 16;

  static Embeddings random(int count, long seed) {
    Random random = new Random(seed);
    return new Embeddings(
        Stream.generate(
                () -> {
                  float[] vector = new float[DIMENSION];
                  IntStream.range(0, DIMENSION)
                      .forEach(i -> vector[i] = (float) random.nextGaussian());
                  return vector;
                })
            .limit(count)
            .toList());
  }

  /** The columns id, tag and v. */
  Dataset<Row> rows(SparkSession spark, int from, int to) {
    return spark.createDataFrame(
        IntStream.range(from, to)
            .mapToObj(id -> RowFactory.create((long) id, "t'" + id % 7, vectors.get(id)))
            .toList(),
        StructType.fromDDL("id BIGINT, tag STRING, v ARRAY<FLOAT>"));
  }

  List<Long> nearest(float[] query, String metric, int count, IntPredicate kept) {
    return IntStream.range(0, vectors.size())
        .filter(kept)
        .boxed()
        .sorted(Comparator.comparingDouble(id -> distance(id, query, metric)))
        .limit(count)
        .map(Long::valueOf)
        .toList();
  }

  double distance(int id, float[] query, String metric) {
    float[] vector = vectors.get(id);
    return switch (metric) {
      case "l2" -> dot(vector, vector) - 2 * dot(vector, query) + dot(query, query);
      case "cosine" -> 1 - dot(vector, query) / Math.sqrt(dot(vector, vector) * dot(query, query));
      default -> 1 - dot(vector, query);
    };
  }

  private static double dot(float[] one, float[] other) {
    return IntStream.range(0, DIMENSION).mapToDouble(i -> (double) one[i] * other[i]).sum();
  }
}
