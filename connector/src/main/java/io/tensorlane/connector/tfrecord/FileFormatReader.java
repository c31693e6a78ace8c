package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.Unchecked;
import io.tensorlane.deserializer.example.RecordSelector;
import io.tensorlane.deserializer.example.Spellings;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.NoSuchElementException;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.util.LongAccumulator;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;
import scala.runtime.AbstractFunction1;

/** Reads a split for the file format. Spark adds the partition values and {@code _metadata}. */
final class FileFormatReader
    extends AbstractFunction1<PartitionedFile, scala.collection.Iterator<InternalRow>>
    implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ReadPlan plan;
  private final @Nullable LongAccumulator dropped;

  /** Each task deserializes a copy of its own, so this spans the files of one task. */
  private final Spellings spellings = new Spellings();

  FileFormatReader(ReadPlan plan, @Nullable LongAccumulator dropped) {
    this.plan = plan;
    this.dropped = dropped;
  }

  @Override
  public scala.collection.Iterator<InternalRow> apply(PartitionedFile file) {
    return new Rows(FileSplit.of(file), plan.newDeserializer(spellings, EarlyFilter.NONE));
  }

  private void countDrop() {
    if (dropped != null) {
      dropped.add(1);
    }
  }

  private final class Rows extends AbstractIterator<InternalRow> implements TaskCompletionListener {
    private final FileSplit split;

    // Both are let go at the end, because the task holds its listeners until it completes.
    private @Nullable RecordSelector deserializer;
    private @Nullable SplitRecords records;
    private @Nullable InternalRow pending;

    Rows(FileSplit split, RecordSelector deserializer) {
      this.split = split;
      this.deserializer = deserializer;
    }

    @Override
    public boolean hasNext() {
      if (pending == null && deserializer != null) {
        try {
          SplitRecords open = records != null ? records : open();
          pending = open.next() ? open.decode(deserializer) : null;
        } catch (IOException e) {
          // Spark tells a missing file from a corrupt one by the exception's class.
          throw Unchecked.raise(e);
        } finally {
          if (pending == null) {
            release();
          }
        }
      }
      return pending != null;
    }

    @Override
    public InternalRow next() {
      InternalRow row = hasNext() ? pending : null;
      if (row == null) {
        throw new NoSuchElementException();
      }
      pending = null;
      return row;
    }

    @Override
    public void onTaskCompletion(TaskContext context) {
      try {
        if (records != null) {
          records.leaveEarly();
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      } finally {
        release();
      }
    }

    private SplitRecords open() throws IOException {
      SplitRecords opened = plan.open(split, FileFormatReader.this::countDrop);
      records = opened;
      TaskContext.get().addTaskCompletionListener(this);
      return opened;
    }

    private void release() {
      SplitRecords open = records;
      records = null;
      deserializer = null;
      if (open != null) {
        try {
          open.close();
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
  }
}
