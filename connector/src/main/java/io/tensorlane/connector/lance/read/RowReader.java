package io.tensorlane.connector.lance.read;

import static java.util.Objects.requireNonNull;

import io.tensorlane.deserializer.arrow.ArrowBatch;
import io.tensorlane.deserializer.arrow.RowChunk;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** Gives Spark rows that were built in bulk. */
final class RowReader extends BatchesReader<InternalRow> {
  private @Nullable RowChunk chunk;
  private int rows;
  private int position;

  RowReader(TaskBatches batches) {
    super(batches);
  }

  @Override
  public boolean next() {
    return ++position < rows || nextChunk();
  }

  @Override
  public InternalRow get() {
    return requireNonNull(chunk).row(position);
  }

  /** Holds the lock, so that no other thread frees the batch meanwhile. */
  private boolean nextChunk() {
    synchronized (batches) {
      position = 0;
      rows = chunk == null || batches.isClosed() ? 0 : chunk.advance();
      ArrowBatch batch = rows == 0 ? batches.next() : null;
      if (batch != null) {
        chunk = chunk == null ? new RowChunk(batch) : chunk;
        chunk.rewind();
        rows = chunk.advance();
      }
      return rows > 0;
    }
  }
}
