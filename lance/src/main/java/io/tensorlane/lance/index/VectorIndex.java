package io.tensorlane.lance.index;

import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.snapshot.SharedVersions;
import io.tensorlane.lance.workaround.IndexAudit;
import java.util.List;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/**
 * What a search needs to know of a column's index.
 *
 * @param segments the fragments of each that a search may use. The others could give wrong rows.
 */
public record VectorIndex(Metric metric, boolean quantized, List<RoaringBitmap> segments) {
  public static Optional<VectorIndex> find(TableVersion version, String column) {
    return SharedVersions.cached(
        version,
        List.of(VectorIndex.class, column),
        open -> TableIndex.ofVectors(open, column).flatMap(VectorIndex::of));
  }

  private static Optional<VectorIndex> of(TableIndex index) {
    return index
        .metric()
        .map(
            metric ->
                new VectorIndex(
                    metric,
                    index.isQuantized(),
                    IndexAudit.searchable(index).stream()
                        .map(segment -> index.only(List.of(segment)).liveCoverage())
                        .filter(fragments -> !fragments.isEmpty())
                        .toList()));
  }
}
