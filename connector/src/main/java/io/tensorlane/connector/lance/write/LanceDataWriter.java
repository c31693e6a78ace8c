package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.sdk.FragmentWriter;
import io.tensorlane.serializer.arrow.BatchBuilder;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** Collects one task's rows into batches, and hands them to Lance. */
final class LanceDataWriter implements DataWriter<InternalRow> {
  private static final int BATCH_BYTES = 8 << 20;

  /** Bounds a batch of rows that take no bytes, and one that the user has sized by rows. */
  private static final int MAX_BATCH_ROWS = 1 << 16;

  private static final int MAX_BATCH_BYTES = 256 << 20;

  private final int batchRows;
  private final int batchBytes;
  private final FragmentWriter fragments;
  private final int fileRows;
  private final BatchBuilder batch;
  private long rows;

  LanceDataWriter(LanceWriterFactory plan) {
    batchRows = plan.batchRows() > 0 ? plan.batchRows() : MAX_BATCH_ROWS;
    // Lance ends a file only between batches.
    batchBytes =
        (int)
            Math.min(plan.batchRows() > 0 ? MAX_BATCH_BYTES : BATCH_BYTES, plan.files().maxBytes());
    fileRows = plan.files().maxRows();
    List<Field> fields = plan.files().schema().getFields();
    fragments = new FragmentWriter(plan.files());
    batch = new BatchBuilder(plan.columns(), fields, plan.rules(), fragments.allocator());
  }

  @Override
  public void write(InternalRow row) throws IOException {
    batch.append(row);
    // Lance would cut a batch that spans two files, and cannot write a cut struct of booleans.
    if (++rows % fileRows == 0 || batch.bytes() >= batchBytes || batch.rows() >= batchRows) {
      flush();
    }
  }

  @Override
  public WriterCommitMessage commit() throws IOException {
    flush();
    try {
      return fragments.finish();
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
    try (fragments) {
      batch.close();
    }
  }

  private void flush() throws IOException {
    try {
      if (batch.rows() > 0) {
        fragments.write(batch.take());
      }
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  private static IOException interrupted() {
    Thread.currentThread().interrupt();
    return new InterruptedIOException("The write was cancelled");
  }
}
