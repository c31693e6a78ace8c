package io.tensorlane.lance.scan;

import io.tensorlane.lance.index.Metric;
import java.io.Serializable;
import java.util.List;
import org.lance.ipc.ScanOptions;

/** Which of the filtered rows a scan gives, and in what order. A new kind of search goes here. */
public sealed interface Query extends Serializable {
  /** Spells it in the SDK's terms. */
  void addTo(ScanOptions.Builder options);

  record Plain() implements Query {
    @Override
    public void addTo(ScanOptions.Builder options) {}
  }

  /**
   * The rows nearest to a vector. Check the column and the dimension first: given wrong ones, Lance
   * returns a plain scan.
   */
  record Nearest(
      String column,
      List<Float> vector,
      int rows,
      Metric metric,
      boolean useIndex,
      int probes,
      int refineFactor)
      implements Query {
    public Nearest to(List<Float> other) {
      return new Nearest(column, other, rows, metric, useIndex, probes, refineFactor);
    }

    @Override
    public void addTo(ScanOptions.Builder options) {
      float[] key = new float[vector.size()];
      for (int i = 0; i < key.length; i++) {
        key[i] = vector.get(i);
      }
      org.lance.ipc.Query.Builder search =
          new org.lance.ipc.Query.Builder()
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
      // Without prefilter, Lance filters the results, and given fragments does not search at all.
      options.nearest(search.build()).prefilter(true);
    }

    @Override
    public String toString() {
      return "search: %d nearest by %s of %s, %s"
          .formatted(
              rows,
              metric,
              column,
              useIndex
                  ? "indexed, nprobes %d, refine_factor %d".formatted(probes, refineFactor)
                  : "exact");
    }
  }
}
