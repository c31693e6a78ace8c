package io.tensorlane.connector.lance.read;

import static java.util.Objects.requireNonNull;

import io.tensorlane.lance.scan.Hits;
import io.tensorlane.lance.scan.Query;
import io.tensorlane.lance.scan.TaskScan;
import io.tensorlane.lance.search.VectorCandidates;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.function.LongConsumer;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds a task's rows that are nearest to each of some vectors. It reads the vectors once for all
 * of them: those that an index proposes, and all of the fragments that the index lacks.
 */
final class NearestRows {
  private record Neighbor(float distance, long address) {}

  /** The farthest comes first, and of equal ones the last. */
  private static final Comparator<Neighbor> FARTHEST =
      Comparator.comparingDouble(Neighbor::distance)
          .thenComparingLong(Neighbor::address)
          .reversed();

  /** For so many queries, reading the vectors costs less than measuring them. */
  private static final int LARGE_BATCH = 128;

  private final LanceReaderFactory scan;
  private final TaskScan task;
  private final Query.Nearest search;
  private final Projection vectors;
  private final boolean doubles;

  private final List<PriorityQueue<Neighbor>> nearest = new ArrayList<>();

  /** For each query, the distance beyond which no row counts any more. */
  private float[] bounds = new float[0];

  NearestRows(LanceReaderFactory scan, TaskScan task) {
    this.scan = scan;
    this.task = task;
    search = (Query.Nearest) scan.spec().query();
    vectors = Projection.addressed(search.column(), task.columns());
    doubles =
        ((ArrayType) vectors.columns().fields()[0].dataType()).elementType() instanceof DoubleType;
  }

  /** With their distances. */
  List<Hits> find(List<float[]> queries) {
    queries.forEach(query -> nearest.add(new PriorityQueue<>(FARTHEST)));
    bounds = new float[queries.size()];
    Arrays.fill(bounds, Float.POSITIVE_INFINITY);
    Distances distances = new Distances(search.metric(), queries);
    Query.Probing index = search.index();
    RoaringBitmap covered = index == null ? new RoaringBitmap() : index.fragments();
    task.forEachPart(
        covered,
        indexed -> {
          if (requireNonNull(index).measuresMuch() && queries.size() >= LARGE_BATCH) {
            measureAll(indexed, distances);
          } else {
            measureCandidates(indexed, queries, distances);
          }
        },
        others -> {
          if (index == null || !index.skipsOtherRows()) {
            measureAll(others, distances);
          }
        });
    return nearest.stream().map(NearestRows::hitsOf).toList();
  }

  private void measureAll(TaskScan part, Distances distances) {
    List<Expression> conditions = scan.selection().hints();
    List<RowTest> tests =
        conditions.isEmpty() ? List.of() : List.of(new RowTest(conditions, false, part.columns()));
    try (Passes passes = new Passes(scan, part)) {
      forEachVector(
          passes.read(vectors, List.of(), tests, null, 0),
          distances,
          address -> {
            float[] all = distances.toAll();
            for (int query = 0; query < all.length; query++) {
              offer(query, all[query], address);
            }
          });
    }
  }

  private void measureCandidates(TaskScan part, List<float[]> queries, Distances distances) {
    part.checkFiles(scan.spec().filter().columns());
    VectorCandidates index =
        new VectorCandidates(part.version(), search, scan.spec().filter(), part.fragmentSet());
    List<Hits> proposed = new ArrayList<>();
    Map<Long, List<Integer>> askers = new HashMap<>();
    for (float[] query : queries) {
      Optional.ofNullable(TaskContext.get()).ifPresent(TaskContext::killTaskIfInterrupted);
      Hits candidates = index.nearestTo(query);
      for (long address : candidates.addresses()) {
        askers.computeIfAbsent(address, absent -> new ArrayList<>(1)).add(proposed.size());
      }
      proposed.add(candidates);
    }
    try (Passes passes = new Passes(scan, part)) {
      forEachVector(
          passes.fetch(vectors, Hits.anyOf(proposed), 0),
          distances,
          address ->
              requireNonNull(askers.get(address))
                  .forEach(query -> offer(query, distances.to(query), address)));
    }
  }

  private void forEachVector(ScanPass pass, Distances distances, LongConsumer measure) {
    BoundBatch bound = new BoundBatch(vectors);
    while (pass.next()) {
      ColumnarBatch batch = bound.load(pass).asVectors();
      for (int row = 0; row < batch.numRows(); row++) {
        if (!batch.column(0).isNullAt(row)) {
          distances.load(batch.column(0).getArray(row), doubles);
          measure.accept(batch.column(1).getLong(row));
        }
      }
    }
  }

  /** NaN meets neither bound. */
  private void offer(int query, float distance, long address) {
    if (distance <= bounds[query] && distance >= search.leastDistance()) {
      PriorityQueue<Neighbor> kept = nearest.get(query);
      kept.add(new Neighbor(distance, address));
      if (kept.size() > search.rows()) {
        kept.remove();
        bounds[query] = kept.element().distance;
      }
    }
  }

  private static Hits hitsOf(Collection<Neighbor> neighbors) {
    Hits.Builder hits = new Hits.Builder();
    neighbors.forEach(neighbor -> hits.add(neighbor.address, neighbor.distance));
    return hits.build();
  }
}
