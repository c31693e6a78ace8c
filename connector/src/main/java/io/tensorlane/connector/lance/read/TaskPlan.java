package io.tensorlane.connector.lance.read;

import static java.util.Objects.requireNonNull;

import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.scan.FoundRows;
import io.tensorlane.lance.scan.Hits;
import io.tensorlane.lance.scan.Query;
import io.tensorlane.lance.scan.ScanSpec;
import io.tensorlane.lance.scan.TaskScan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;

/**
 * Decides how a task reads its rows, by what its columns really take. Where that pays, a first pass
 * finds the rows from narrow columns, and a second fetches the others for those rows alone.
 */
final class TaskPlan {
  /** Of all the bytes, the most that may be read twice, should every row meet the filter. */
  private static final double FILTER_SHARE = 0.5;

  /** The same for work that Spark would do without. */
  private static final double HINT_SHARE = 0.1;

  /** Testing a row takes as long as reading this many bytes. */
  private static final double TEST_BYTES = 24;

  /** Up to this size of a row, Lance's filter is done sooner than a second pass. */
  private static final double NARROW_BYTES = 64;

  private final LanceReaderFactory scan;
  private final ScanSpec spec;
  private final Selection selection;
  private final TaskScan task;
  private final Passes passes;

  TaskPlan(LanceReaderFactory scan, Passes passes) {
    this.scan = scan;
    this.spec = scan.spec();
    this.selection = scan.selection();
    this.passes = passes;
    this.task = passes.task;
  }

  /** The pass that gives the scan's rows. */
  ScanPass open() {
    if (spec.query() instanceof Query.Nearest search) {
      Hits nearest =
          new NearestRows(scan, task).find(List.of(Distances.toArray(search.vector()))).get(0);
      return passes.fetch(scan.projection(), nearest, scan.batchRows());
    }
    Hits among = spec.query() instanceof Query.Text ? new MatchingText(scan, task).find() : null;
    if (!task.canFetch() || (spec.filter().isNone() && selection.equals(Selection.ALL))) {
      return passes.read(scan.projection(), List.of(), List.of(), among, scan.batchRows());
    }
    double wanted = bytesOf(scan.projection());
    double budget = wanted * HINT_SHARE - TEST_BYTES;
    List<Expression> hints = hintsWithin(budget);
    Selection.Top top = selection.top();
    boolean ranks =
        top != null
            && hints.equals(selection.hints())
            && bytesOf(Selection.concat(hints, top.order())) <= budget;
    if (hints.isEmpty() && !ranks && !filterPays(wanted)) {
      return passes.read(scan.projection(), List.of(), List.of(), among, scan.batchRows());
    }

    List<RowTest> tests =
        hints.isEmpty() ? List.of() : List.of(new RowTest(hints, true, task.columns()));
    TopRows best = ranks ? new TopRows(requireNonNull(top), tests, task.columns()) : null;
    ScanSpec fetched = ScanSpec.of(spec.version(), spec.fields());
    Projection ids = RowFinder.ids(task.keyFor(fetched));
    ScanPass search =
        best == null
            ? passes.read(ids, List.of(), tests, among, 0)
            : passes.read(best.projection(), ids.fields(), tests, among, 0);
    FoundRows found = new RowFinder(search, ids, best, spec.limit());
    return passes.fetch(
        scan.projection(), found, among == null ? Hits.NONE : among, scan.batchRows());
  }

  /** Whether to look first for the rows of the filter and the samples. */
  private boolean filterPays(double wanted) {
    if (spec.filter().isNone() && selection.samples().isEmpty()) {
      return false;
    } else if (spec.filter().usesIndexes()) {
      return wanted > 0;
    } else if (wanted < NARROW_BYTES && task.suitsFilter(spec)) {
      return false;
    }
    Set<FieldPath> filtered =
        spec.filter().columns().stream().map(FieldPath::of).collect(Collectors.toSet());
    double twice = task.storedRowBytes(spec.fields().stream().filter(filtered::contains).toList());
    return wanted > Long.BYTES && twice <= wanted * FILTER_SHARE;
  }

  /** Those whose fields together take at most so many bytes a row, in their order. */
  private List<Expression> hintsWithin(double budget) {
    List<Expression> chosen = new ArrayList<>();
    // A test for null costs nothing once another hint reads a field of that struct.
    for (Expression hint :
        selection.hints().stream()
            .sorted(Comparator.comparing(IsNotNull.class::isInstance))
            .toList()) {
      if (budget > 0 && bytesOf(Selection.concat(chosen, List.of(hint))) <= budget) {
        chosen.add(hint);
      }
    }
    return selection.hints().stream().filter(chosen::contains).toList();
  }

  private double bytesOf(List<Expression> expressions) {
    return bytesOf(new KeyColumns(expressions, task.columns()).projection);
  }

  private double bytesOf(Projection projection) {
    return task.storedRowBytes(projection.fields()) + projection.blobBytes();
  }
}
