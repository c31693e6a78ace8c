package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.TaskNumbers;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.options.Options;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;

/** A task that carries all that it needs, for the jobs that Spark's planner has no part in. */
public final class FragmentTask implements InputPartition {
  private static final long serialVersionUID = 1L;

  private final TaskScan scan;
  private final LancePartition rows;

  private FragmentTask(TaskScan scan, LancePartition rows) {
    this.scan = scan;
    this.rows = rows;
  }

  /** The tasks of a scan that a {@link LanceScanBuilder} has built. */
  public static List<FragmentTask> of(Scan built) {
    LanceScan scan = (LanceScan) built;
    TaskScan each = scan.taskScan();
    return Stream.of(scan.planInputPartitions())
        .map(rows -> new FragmentTask(each, (LancePartition) rows))
        .toList();
  }

  /** Tasks for these columns of all rows, in order. */
  public static List<FragmentTask> of(
      SparkSession spark, Snapshot snapshot, StructType columns, Options options) {
    return of(new LanceScanBuilder(spark, snapshot, columns, ScanSettings.parse(options)).build());
  }

  /** A row is valid until the next. */
  public static JavaRDD<InternalRow> rows(SparkSession spark, List<FragmentTask> tasks) {
    return TaskNumbers.upTo(spark, tasks.size()).flatMap(task -> tasks.get(task).iterator());
  }

  public PartitionReader<InternalRow> open() {
    return new RowReader(new TaskBatches(scan, rows));
  }

  private Iterator<InternalRow> iterator() {
    RowReader reader = new RowReader(new TaskBatches(scan, rows));
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> reader.close());
    return new Iterator<>() {
      private boolean ready;

      @Override
      public boolean hasNext() {
        ready = ready || reader.next();
        return ready;
      }

      @Override
      public InternalRow next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        ready = false;
        return reader.get();
      }
    };
  }
}
