package io.tensorlane.connector.lance.sdk;

import java.io.Serializable;
import java.util.List;
import org.lance.ipc.Query;

/**
 * A search for the rows nearest to a vector, which adds the column {@link #DISTANCE}. Check the
 * column and the dimension first: given wrong ones, Lance returns a plain scan.
 */
public record Nearest(
    String column,
    List<Float> query,
    int rows,
    Metric metric,
    boolean useIndex,
    int probes,
    int refineFactor)
    implements Serializable {
  public static final String DISTANCE = "_distance";

  public Nearest to(List<Float> other) {
    return new Nearest(column, other, rows, metric, useIndex, probes, refineFactor);
  }

  Query inSdk() {
    float[] key = new float[query.size()];
    for (int i = 0; i < key.length; i++) {
      key[i] = query.get(i);
    }
    Query.Builder search =
        new Query.Builder()
            .setColumn(column)
            .setKey(key)
            .setK(rows)
            .setDistanceType(metric.inSdk())
            .setUseIndex(useIndex);
    if (useIndex) {
      // With no maximum, Lance probes on until it has enough rows. Refining replaces the index's
      // estimates, which under a narrow filter are infinite, with true distances.
      search.setMinimumNprobes(probes).setRefineFactor(refineFactor);
    }
    return search.build();
  }

  @Override
  public String toString() {
    return "%d nearest by %s of %s, %s"
        .formatted(
            rows,
            metric,
            column,
            useIndex
                ? "indexed, nprobes %d, refine_factor %d".formatted(probes, refineFactor)
                : "exact");
  }
}
