package io.tensorlane.connector.lance.read;

import io.tensorlane.format.arrow.Names;
import io.tensorlane.lance.scan.Hits;
import io.tensorlane.lance.scan.Query;
import io.tensorlane.lance.scan.ScanSpec;
import io.tensorlane.lance.scan.TaskScan;
import io.tensorlane.lance.scan.TextMatch;
import io.tensorlane.lance.search.TextMatcher;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.SortOrder;

/** Finds a task's rows that meet the conditions of a text search, with their scores. */
final class MatchingText {
  private final LanceReaderFactory scan;
  private final TaskScan task;
  private final Query.Text search;

  MatchingText(LanceReaderFactory scan, TaskScan task) {
    this.scan = scan;
    this.task = task;
    search = (Query.Text) scan.spec().query();
  }

  /** The scan's filter has yet to be applied to them. */
  Hits find() {
    int limit = limit();
    Hits found =
        search.conditions().stream()
            .map(any -> Hits.anyOf(any.stream().map(match -> find(match, limit)).toList()))
            .reduce(Hits::and)
            .orElseThrow();
    return limit > 0 ? found.highest(limit) : found;
  }

  /** The number of best rows that Spark keeps, or 0 if other rows may count too. */
  private int limit() {
    Selection.Top top = scan.selection().top();
    return top != null
            && search.conditions().size() == 1
            && scan.spec().filter().isNone()
            && scan.selection().equals(Selection.ALL.withTop(top))
            && isBy(top.order().get(0), RowMetadata._score, /* ascending= */ false)
            && top.order().stream()
                .skip(1)
                .allMatch(key -> isBy(key, RowMetadata._rowaddr, /* ascending= */ true))
        ? top.rows()
        : 0;
  }

  private boolean isBy(SortOrder key, RowMetadata metadata, boolean ascending) {
    return key.isAscending() == ascending
        && key.child() instanceof AttributeReference column
        && column.name().equals(metadata.name())
        && !Names.of(task.columns()).contains(column.name());
  }

  private Hits find(TextMatch match, int limit) {
    TextMatcher matcher = new TextMatcher(task.version(), match);
    task.forEachPart(
        search.indexedFragments(),
        indexed -> {
          indexed.checkFiles(Set.of());
          matcher.searchIndex(indexed.fragmentSet(), limit);
        },
        others -> addRows(others, match.column(), matcher));
    return matcher.finish();
  }

  /** All of them, so that a filter does not change the scores. */
  private void addRows(TaskScan part, String column, TextMatcher matcher) {
    Projection texts = Projection.addressed(column, part.columns());
    BoundBatch bound = new BoundBatch(texts);
    LanceReaderFactory all =
        scan.with(ScanSpec.of(scan.spec().version(), texts.fields())).with(Selection.ALL);
    try (Passes passes = new Passes(all, part)) {
      ScanPass pass = passes.read(texts, List.of(), List.of(), null, 0);
      while (pass.next()) {
        bound.forEachRow(
            pass,
            (row, position) -> {
              if (!row.isNullAt(0)) {
                matcher.add(row.getLong(1), row.getBinary(0));
              }
            });
      }
    }
  }
}
