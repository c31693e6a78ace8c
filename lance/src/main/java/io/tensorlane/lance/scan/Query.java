package io.tensorlane.lance.scan;

import io.tensorlane.lance.index.Metric;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Which of the filtered rows a scan gives. A new kind of search goes here. */
public sealed interface Query extends Serializable {
  record Plain() implements Query {}

  /**
   * The rows of each task that are nearest to a vector, in no order.
   *
   * @param leastDistance nearer rows do not count
   * @param index null for an exact search
   */
  record Nearest(
      String column,
      List<Float> vector,
      int rows,
      Metric metric,
      float leastDistance,
      @Nullable Probing index)
      implements Query {

    public Nearest to(List<Float> other) {
      return new Nearest(column, other, rows, metric, leastDistance, index);
    }

    @Override
    public String toString() {
      return "search: %d nearest by %s of %s, %s"
          .formatted(rows, metric, column, index == null ? "exact" : index);
    }
  }

  /**
   * How a vector index is searched.
   *
   * @param segments the fragments of each
   * @param ef the candidates that an HNSW keeps, or 0 for Lance's choice
   * @param skipsOtherRows whether rows that no segment has are left out
   * @param measuresMuch whether a query measures so many whole vectors that a scan for a large
   *     batch costs less
   */
  record Probing(
      List<RoaringBitmap> segments,
      int probes,
      int refineFactor,
      int ef,
      boolean skipsOtherRows,
      boolean measuresMuch)
      implements Serializable {

    public RoaringBitmap fragments() {
      return RoaringBitmap.or(segments.iterator());
    }

    @Override
    public String toString() {
      return "indexed, nprobes %d, refine_factor %d, segments %d"
          .formatted(probes, refineFactor, segments.size());
    }
  }

  /** The rows that meet all these conditions, each of which one of its matches must meet. */
  record Text(List<List<TextMatch>> conditions) implements Query {
    /** Those that every match has an index for. Only in these is any index used. */
    public RoaringBitmap indexedFragments() {
      return conditions.stream()
          .flatMap(List::stream)
          .map(match -> match.index().fragments())
          .reduce((one, other) -> RoaringBitmap.and(one, other))
          .orElseThrow();
    }

    @Override
    public String toString() {
      return conditions.stream()
          .map(any -> any.stream().map(TextMatch::toString).collect(Collectors.joining(" or ")))
          .collect(
              Collectors.joining(
                  " and ",
                  "text search: ",
                  ", indexed fragments " + indexedFragments().getCardinality()));
    }
  }
}
