package io.tensorlane.connector.lance.read;

import io.tensorlane.lance.index.Metric;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** Works out how far vectors are from some queries, in floats and as Lance defines it. */
public final class Distances implements Serializable {
  private static final long serialVersionUID = 1L;

  /**
   * From this many queries on, the JVM's vector instructions pay for laying them out by dimension.
   */
  private static final int MANY_QUERIES = 16;

  private static final int STEP = 4;

  private final Metric metric;
  private final float[][] queries;
  private final float[] norms;
  private final float[][] byDimension;

  /** The vector that is being measured, with zeros up to a whole step. */
  private final float[] vector;

  private final float[] all;
  private float norm;

  public Distances(Metric metric, List<float[]> given) {
    int length = (given.get(0).length + STEP - 1) / STEP * STEP;
    this.metric = metric;
    queries = given.stream().map(query -> Arrays.copyOf(query, length)).toArray(float[][]::new);
    vector = new float[length];
    all = new float[queries.length];
    norms = new float[queries.length];
    byDimension = new float[queries.length < MANY_QUERIES ? 0 : length][queries.length];
    for (int query = 0; query < norms.length; query++) {
      float[] values = queries[query];
      norms[query] = (float) Math.sqrt(dot(values, values));
      for (int i = 0; i < byDimension.length; i++) {
        byDimension[i][query] = values[i];
      }
    }
  }

  public static float[] toArray(List<Float> values) {
    float[] array = new float[values.size()];
    IntStream.range(0, array.length).forEach(i -> array[i] = values.get(i));
    return array;
  }

  /** Turns to another vector. A null element counts as 0. */
  public void load(ArrayData values, boolean doubles) {
    for (int i = 0; i < values.numElements(); i++) {
      vector[i] =
          values.isNullAt(i) ? 0 : doubles ? (float) values.getDouble(i) : values.getFloat(i);
    }
    norm = metric == Metric.COSINE ? (float) Math.sqrt(dot(vector, vector)) : 1;
  }

  /** NaN if it has none. */
  public float to(int query) {
    float[] values = queries[query];
    return finish(metric == Metric.L2 ? apart(vector, values) : dot(vector, values), query);
  }

  /** By query. It is the same array each time. */
  float[] toAll() {
    Arrays.fill(all, 0);
    for (int i = 0; i < byDimension.length; i += STEP) {
      if (metric == Metric.L2) {
        addApart(i);
        addApart(i + 2);
      } else {
        addDots(i);
      }
    }
    for (int query = 0; query < all.length; query++) {
      all[query] = byDimension.length == 0 ? to(query) : finish(all[query], query);
    }
    return all;
  }

  private float finish(float sum, int query) {
    return metric == Metric.L2
        ? sum
        : 1 - (metric == Metric.DOT ? sum : sum / (norm * norms[query]));
  }

  // The JVM turns a loop into vector instructions only if it is short and sums nothing across.

  private void addApart(int first) {
    float[] sums = all;
    float[] as = byDimension[first];
    float[] bs = byDimension[first + 1];
    float a = vector[first];
    float b = vector[first + 1];
    for (int query = 0; query < sums.length; query++) {
      float one = as[query] - a;
      float other = bs[query] - b;
      sums[query] += one * one + other * other;
    }
  }

  private void addDots(int first) {
    float[] sums = all;
    float[] as = byDimension[first];
    float[] bs = byDimension[first + 1];
    float[] cs = byDimension[first + 2];
    float[] ds = byDimension[first + 3];
    float a = vector[first];
    float b = vector[first + 1];
    float c = vector[first + 2];
    float d = vector[first + 3];
    for (int query = 0; query < sums.length; query++) {
      sums[query] += (as[query] * a + bs[query] * b) + (cs[query] * c + ds[query] * d);
    }
  }

  // These two add in the same order as those, so that a distance does not depend on the batch.

  private static float apart(float[] one, float[] other) {
    float sum = 0;
    for (int i = 0; i < one.length; i += 2) {
      float a = other[i] - one[i];
      float b = other[i + 1] - one[i + 1];
      sum += a * a + b * b;
    }
    return sum;
  }

  private static float dot(float[] one, float[] other) {
    float sum = 0;
    for (int i = 0; i < one.length; i += STEP) {
      sum +=
          (other[i] * one[i] + other[i + 1] * one[i + 1])
              + (other[i + 2] * one[i + 2] + other[i + 3] * one[i + 3]);
    }
    return sum;
  }
}
