package io.tensorlane.connector.lance.write;

import io.tensorlane.lance.commit.DeletedRows;
import io.tensorlane.lance.datafile.Page;
import io.tensorlane.lance.partition.Partition;
import io.tensorlane.lance.partition.Partitioning;
import io.tensorlane.lance.write.FileSpec;
import io.tensorlane.lance.write.TaskWriter;
import io.tensorlane.lance.write.WrittenFragments;
import io.tensorlane.serializer.arrow.BatchBuilder;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.OutputMetrics;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/** Collects one task's rows into batches, and hands them to Lance. */
public final class LanceDataWriter implements DataWriter<InternalRow> {
  private static final int BATCH_BYTES = 4 << 20;

  /** Among so few fields one may fill a page by itself, which Lance then writes without a copy. */
  private static final int FEW_FIELDS = 7;

  private static final long FEW_FIELDS_BATCH_BYTES = Page.FULL_BYTES + (256 << 10);

  /** Bounds a batch of rows that take few bytes. */
  private static final int MAX_BATCH_ROWS = 1 << 16;

  /** Bounds a batch that the user has sized by rows. */
  private static final int MAX_BATCH_BYTES = 256 << 20;

  private final int batchRows;
  private final long batchBytes;
  private final TaskWriter fragments;
  private final BatchBuilder batch;
  private final @Nullable PartitionSorter sorter;
  private @Nullable Partition partition;
  private int rowLimit;

  LanceDataWriter(LanceWriterFactory plan) {
    batchRows = plan.batchRows() > 0 ? plan.batchRows() : MAX_BATCH_ROWS;
    List<Field> fields = plan.files().schema().getFields();
    fragments = new TaskWriter(plan.files());
    batch = new BatchBuilder(plan.columns(), fields, plan.rules(), fragments.allocator());
    long byDefault =
        FileSpec.countLeaves(fields) <= FEW_FIELDS ? FEW_FIELDS_BATCH_BYTES : BATCH_BYTES;
    // Lance ends a file only between batches.
    batchBytes =
        Math.min(plan.batchRows() > 0 ? MAX_BATCH_BYTES : byDefault, plan.files().maxBytes());
    rowLimit = Math.min(batchRows, fragments.rowsLeftInFile());
    Partitioning partitioning = Partitioning.of(fields);
    // Without its mark a fragment is always read, as another client's is.
    sorter =
        partitioning.isEmpty() || plan.files().table().folder().isEmpty()
            ? null
            : new PartitionSorter(
                partitioning, plan.columns(), plan.rules().caseSensitive(), this::append);
  }

  @Override
  public void write(InternalRow row) throws IOException {
    if (sorter == null) {
      append(row);
    } else {
      sorter.add(row);
    }
  }

  private void append(Partition next, InternalRow row) throws IOException {
    if (!next.equals(partition)) {
      partition = next;
      try {
        flush();
        fragments.startPartition(next);
      } catch (InterruptedException e) {
        throw interrupted();
      }
      rowLimit = Math.min(batchRows, fragments.rowsLeftInFile());
    }
    append(row);
  }

  private void flush() throws InterruptedException {
    if (batch.rows() > 0) {
      fragments.write(batch.statistics(), batch::take);
    }
  }

  private void append(InternalRow row) throws IOException {
    batch.append(row);
    if (batch.rows() >= rowLimit || batch.bytes() >= batchBytes) {
      try {
        flush();
      } catch (InterruptedException e) {
        throw interrupted();
      }
      rowLimit = Math.min(batchRows, fragments.rowsLeftInFile());
    }
  }

  @Override
  public WriterCommitMessage commit() throws IOException {
    WrittenFragments written = finish();
    return new TaskCommit(
        written, new DeletedRows(), 0, sorter == null ? Set.of() : sorter.partitions());
  }

  public WrittenFragments finish() throws IOException {
    try {
      if (sorter != null) {
        sorter.finish();
      }
      flush();
      // The driver no longer listens to a task that it has killed, so nobody else would remove its
      // files.
      WrittenFragments written = fragments.finish(TaskContext.get()::killTaskIfInterrupted);
      // Spark asks a writer for its metrics before the commit, when the last file has no size yet.
      OutputMetrics output = TaskContext.get().taskMetrics().outputMetrics();
      output.setRecordsWritten(output.recordsWritten() + written.rows());
      output.setBytesWritten(output.bytesWritten() + written.bytes());
      return written;
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  @Override
  public void abort() {
    close();
  }

  @Override
  public void close() {
    try (fragments;
        sorter) {
      batch.close();
    }
  }

  private static IOException interrupted() {
    Thread.currentThread().interrupt();
    return new InterruptedIOException("The write was cancelled");
  }
}
