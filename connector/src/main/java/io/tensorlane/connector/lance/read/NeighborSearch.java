package io.tensorlane.connector.lance.read;

import static java.util.Objects.requireNonNull;

import io.tensorlane.lance.scan.Hits;
import io.tensorlane.lance.scan.Query;
import io.tensorlane.lance.scan.RowSelection;
import io.tensorlane.lance.scan.RowWidth;
import io.tensorlane.lance.scan.TaskScan;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.snapshot.Snapshot;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructField;

/** A search of a whole table for many vectors, which any task can make. */
public record NeighborSearch(LanceReaderFactory scan, RowSelection rows, int batchQueries)
    implements Serializable {
  private static final int MAX_BATCH_QUERIES = 1024;

  /** Of the neighbours and the candidates that a task holds at a time. */
  private static final double BATCH_BYTES = 64 << 20;

  private static final int CANDIDATE_BYTES = 128;

  static NeighborSearch of(LanceReaderFactory scan, Snapshot table) {
    Query.Nearest search = (Query.Nearest) scan.spec().query();
    List<FragmentSize> fragments = table.fragments().orElse(List.of());
    RowWidth width = RowWidth.of(table, scan.spec().fields());
    Query.Probing index = search.index();
    double neighborBytes =
        fragments.stream().mapToDouble(width::atMost).max().orElse(0)
            + (double) CANDIDATE_BYTES * (index == null ? 1 : index.refineFactor());
    return new NeighborSearch(
        scan,
        fragments.isEmpty()
            ? new RowSelection.WholeTable()
            : new RowSelection.Fragments(fragments.stream().map(FragmentSize::id).toList()),
        (int)
            Math.max(
                1, Math.min(MAX_BATCH_QUERIES, BATCH_BYTES / (neighborBytes * search.rows()))));
  }

  /** For each vector its rows, the nearest first. Their last column is the distance. */
  public List<List<InternalRow>> nearestTo(List<float[]> vectors) {
    try (TaskScan task = new TaskScan(scan.spec().version(), rows)) {
      List<Hits> found = new NearestRows(scan, task).find(vectors);
      Map<Long, InternalRow> fetched = fetch(task, Hits.anyOf(found));
      return found.stream().map(hits -> rowsOf(hits, fetched)).toList();
    }
  }

  private Map<Long, InternalRow> fetch(TaskScan task, Hits wanted) {
    Projection addressed = scan.projection().with(RowMetadata._rowaddr, task.columns());
    int address = addressed.columns().fieldIndex(RowMetadata._rowaddr.name());
    Map<Long, InternalRow> fetched = new HashMap<>();
    BoundBatch batch = new BoundBatch(addressed);
    try (Passes passes = new Passes(scan, task)) {
      ScanPass pass = passes.fetch(addressed, wanted, 0);
      while (pass.next()) {
        batch.forEachRow(pass, (row, position) -> fetched.put(row.getLong(address), row.copy()));
      }
    }
    return fetched;
  }

  private List<InternalRow> rowsOf(Hits hits, Map<Long, InternalRow> fetched) {
    StructField[] columns = scan.projection().columns().fields();
    return LongStream.of(hits.addresses())
        .boxed()
        .sorted(Comparator.comparingDouble(hits::scoreOf))
        .<InternalRow>map(
            address -> {
              InternalRow stored = requireNonNull(fetched.get(address));
              Object[] values = new Object[columns.length];
              Arrays.setAll(values, i -> stored.get(i, columns[i].dataType()));
              values[columns.length - 1] = hits.scoreOf(address);
              return new GenericInternalRow(values);
            })
        .toList();
  }
}
