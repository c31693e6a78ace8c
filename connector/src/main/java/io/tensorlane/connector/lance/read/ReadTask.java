package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.TaskNumbers;
import io.tensorlane.lance.scan.RowSelection;
import io.tensorlane.lance.snapshot.Snapshot;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;

/** A task that carries all that it needs, for the jobs that Spark's planner has no part in. */
public record ReadTask(LanceReaderFactory readers, RowSelection task) implements Serializable {
  /** Tasks for these columns of all rows, in order. */
  public static List<ReadTask> of(
      SparkSession spark, Snapshot snapshot, StructType columns, Map<String, String> options) {
    return new LanceScanBuilder(spark, snapshot, columns, options).build().tasks();
  }

  /** A row is valid until the next. */
  public static JavaRDD<InternalRow> rows(SparkSession spark, List<ReadTask> tasks) {
    return TaskNumbers.upTo(spark, tasks.size()).flatMap(task -> tasks.get(task).iterator());
  }

  /** The same for all rows, in one task. */
  public static ReadTask whole(SparkSession spark, Snapshot snapshot, StructType columns) {
    LanceScanBuilder scan = new LanceScanBuilder(spark, snapshot, columns, Map.of());
    return new ReadTask(scan.build().readers(), new RowSelection.WholeTable());
  }

  /** For that fragment in place of its own rows. */
  public ReadTask of(int fragment) {
    return new ReadTask(readers, new RowSelection.Fragments(List.of(fragment)));
  }

  public PartitionReader<InternalRow> open() {
    return readers.rows(task);
  }

  private Iterator<InternalRow> iterator() {
    RowReader reader = readers.rows(task);
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) context -> reader.close());
    return iterator(reader);
  }

  /** A row is valid until the next is asked for. */
  public static Iterator<InternalRow> iterator(PartitionReader<InternalRow> reader) {
    return new Iterator<>() {
      private boolean ready;

      @Override
      public boolean hasNext() {
        try {
          ready = ready || reader.next();
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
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
