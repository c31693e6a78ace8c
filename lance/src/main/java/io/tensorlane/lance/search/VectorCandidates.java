package io.tensorlane.lance.search;

import static java.util.Objects.requireNonNull;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.scan.Filter;
import io.tensorlane.lance.scan.Hits;
import io.tensorlane.lance.scan.Query;
import io.tensorlane.lance.snapshot.FragmentSize;
import java.util.stream.IntStream;
import org.lance.ipc.ScanOptions;
import org.roaringbitmap.RoaringBitmap;

/** Asks a vector index for the rows of some of its fragments that may be nearest. */
public final class VectorCandidates {
  private final OpenVersion version;
  private final Query.Nearest search;
  private final Query.Probing index;
  private final Filter filter;
  private final RoaringBitmap fragments;
  private final ScanOptions scope;

  /** Lance loads only the segments that have these fragments. */
  public VectorCandidates(
      OpenVersion version, Query.Nearest search, Filter filter, RoaringBitmap fragments) {
    this.version = version;
    this.search = search;
    this.index = requireNonNull(search.index());
    this.filter = filter;
    this.fragments = fragments;
    // Without prefilter, Lance filters the results, and given fragments does not search at all.
    ScanOptions.Builder options =
        new ScanOptions.Builder().prefilter(true).useScalarIndex(filter.usesIndexes());
    if (!filter.isNone()) {
      options.filter(filter.sql());
    }
    if (fragments.getCardinality() < FragmentSize.count(version)) {
      options.fragmentIds(IntStream.of(fragments.toArray()).boxed().toList());
    }
    scope = options.build();
  }

  /** Their distances are estimates, and under a narrow filter infinite. */
  public Hits nearestTo(float[] vector) {
    // The probed partitions may hold few of the rows that meet a filter, or too few of all.
    Hits found = filter.isNone() ? find(vector, /* probesOn= */ false) : Hits.NONE;
    return found.size() >= search.rows() ? found : find(vector, /* probesOn= */ true);
  }

  /** With no maximum, Lance probes most partitions even if the first ones had enough rows. */
  private Hits find(float[] vector, boolean probesOn) {
    int wanted = (int) Math.min(Integer.MAX_VALUE, (long) search.rows() * index.refineFactor());
    org.lance.ipc.Query.Builder query =
        new org.lance.ipc.Query.Builder()
            .setColumn(version.storedName(search.column()))
            .setKey(vector)
            .setK(wanted)
            .setDistanceType(search.metric().inSdk())
            .setMinimumNprobes(index.probes());
    if (!probesOn) {
      query.setMaximumNprobes(index.probes());
    }
    if (index.ef() > 0) {
      query.setEf(Math.max(wanted, index.ef()));
    }
    return SdkSearch.run(
            version, new ScanOptions.Builder(scope).nearest(query.build()), "_distance")
        .where(address -> fragments.contains(Hits.fragmentOf(address)));
  }
}
