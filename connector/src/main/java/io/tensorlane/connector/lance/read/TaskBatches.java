package io.tensorlane.connector.lance.read;

import io.tensorlane.deserializer.arrow.ArrowBatch;
import io.tensorlane.lance.scan.RowSelection;
import io.tensorlane.lance.scan.TaskScan;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.jspecify.annotations.Nullable;

/**
 * The batches of one task. Its methods are synchronized because Spark 3.5 closes a reader on the
 * task's thread while a Python UDF's feeder thread may still be reading.
 */
final class TaskBatches implements AutoCloseable {
  private final LanceMetrics metrics = new LanceMetrics();
  private final TaskScan task;
  private final BoundBatch batch;
  private final Passes passes;
  private final ScanPass rows;
  private boolean closed;

  TaskBatches(LanceReaderFactory scan, RowSelection selection) {
    batch = new BoundBatch(scan.projection());
    task = new TaskScan(scan.spec().version(), selection);
    passes = new Passes(scan, task);
    boolean opened = false;
    try {
      rows = new TaskPlan(scan, passes).open();
      opened = true;
    } finally {
      if (!opened) {
        close();
      }
    }
    metrics.fragments = selection.fragmentIds().size();
    metrics.tableOpens = task.openedTable() ? 1 : 0;
  }

  /** Null at the end. It is the same object each time. */
  synchronized @Nullable ArrowBatch next() {
    if (closed || !rows.next()) {
      return null;
    }
    metrics.batches++;
    metrics.rows += rows.rows();
    return batch.load(rows);
  }

  synchronized boolean isClosed() {
    return closed;
  }

  CustomTaskMetric[] metrics() {
    metrics.bytes = task.bytesRead();
    return metrics.totals();
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      try (task) {
        passes.close();
      }
    }
  }
}
