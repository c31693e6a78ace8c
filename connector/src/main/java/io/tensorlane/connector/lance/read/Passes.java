package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.jni.Resources;
import io.tensorlane.lance.scan.BatchStream;
import io.tensorlane.lance.scan.FoundRows;
import io.tensorlane.lance.scan.Hits;
import io.tensorlane.lance.scan.ScanSpec;
import io.tensorlane.lance.scan.TaskScan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** Opens the passes of a task over its rows, and closes them together. */
final class Passes implements AutoCloseable {
  final TaskScan task;
  private final ScanSpec spec;
  private final Selection selection;
  private final Deque<ScanPass> open = new ArrayDeque<>();

  Passes(LanceReaderFactory scan, TaskScan task) {
    this.task = task;
    this.spec = scan.spec();
    this.selection = scan.selection();
  }

  /**
   * Over the rows that meet the filter, the samples and some more tests.
   *
   * @param among null, or the only rows that count
   */
  ScanPass read(
      Projection projection,
      List<FieldPath> otherFields,
      List<RowTest> more,
      @Nullable Hits among,
      int batchRows) {
    List<FieldPath> fields = new ArrayList<>(Selection.concat(projection.fields(), otherFields));
    more.forEach(test -> fields.addAll(test.projection().fields()));
    boolean lanceFilters =
        among == null
            && !spec.filter().isNone()
            && task.suitsFilter(ScanSpec.of(spec.version(), fields).withFilter(spec.filter()));
    List<Expression> required =
        Selection.concat(
            lanceFilters ? List.of() : selection.filter(), selection.sampleConditions());
    List<RowTest> tests = new ArrayList<>(more);
    if (!required.isEmpty()) {
      tests.add(0, new RowTest(required, false, task.columns()));
      fields.addAll(tests.get(0).projection().fields());
    }
    if (among != null) {
      return fetch(projection, fields, tests, among, batchRows);
    }
    ScanSpec all = ScanSpec.of(spec.version(), fields);
    ScanSpec kept = lanceFilters ? all.withFilter(spec.filter()) : all;
    ScanPass pass =
        add(
            task.read(tests.isEmpty() ? kept.withLimit(spec.limit()) : kept, batchRows),
            projection,
            tests,
            Hits.NONE);
    if (!pass.stream.isMeasured() && (lanceFilters || !task.canFetch())) {
      // It cannot start with a few rows.
      try (ScanPass sample =
          new ScanPass(
              task.read(all.withLimit(BatchStream.SAMPLE_ROWS), BatchStream.SAMPLE_ROWS),
              projection,
              List.of(),
              Hits.NONE)) {
        pass.stream.measure(sample.next() ? sample.averageRowBytes() : 0);
      }
    }
    return pass;
  }

  /** Over the rows that an earlier pass finds. The hits give their scores. */
  ScanPass fetch(Projection projection, FoundRows rows, Hits scores, int batchRows) {
    return add(
        task.fetch(ScanSpec.of(spec.version(), projection.fields()), rows, batchRows),
        projection,
        List.of(),
        scores);
  }

  /** Over rows that are known to count. */
  ScanPass fetch(Projection projection, Hits rows, int batchRows) {
    return fetch(projection, projection.fields(), List.of(), rows, batchRows);
  }

  private ScanPass fetch(
      Projection projection,
      List<FieldPath> fields,
      List<RowTest> tests,
      Hits rows,
      int batchRows) {
    if (task.canFetch()) {
      return add(
          task.fetch(ScanSpec.of(spec.version(), fields), rows.addresses(), batchRows),
          projection,
          tests,
          rows);
    }
    Expression listed =
        new InSet(
            Selection.column(RowMetadata._rowaddr.name(), DataTypes.LongType),
            ScalaCollections.toSeq(LongStream.of(rows.addresses()).boxed().toList()).toSet());
    return add(
        task.read(
            ScanSpec.of(spec.version(), Selection.concat(fields, List.of(FieldPath.ROW_ADDRESS))),
            batchRows),
        projection,
        Selection.concat(List.of(new RowTest(List.of(listed), false, task.columns())), tests),
        rows);
  }

  @Override
  public void close() {
    Resources.closeAll(open, ScanPass::close);
  }

  private ScanPass add(
      BatchStream stream, Projection projection, List<RowTest> tests, Hits scores) {
    open.add(new ScanPass(stream, projection, tests, scores));
    return open.getLast();
  }
}
