package io.tensorlane.connector.lance.read;

import io.tensorlane.deserializer.arrow.RowChunk;
import org.apache.spark.sql.catalyst.InternalRow;

/** Gives Spark rows that were built in bulk. */
final class RowReader extends BatchesReader<InternalRow> {
  private final RowChunk chunk;
  private int rows;
  private int position;

  RowReader(TaskBatches batches) {
    super(batches);
    chunk = new RowChunk(batches.batch());
  }

  @Override
  public boolean next() {
    return ++position < rows || nextChunk();
  }

  @Override
  public InternalRow get() {
    return chunk.row(position);
  }

  /** Holds the lock, so that no other thread frees the batch meanwhile. */
  private boolean nextChunk() {
    synchronized (batches) {
      position = 0;
      rows = batches.isClosed() ? 0 : chunk.advance();
      while (rows == 0 && batches.next()) {
        chunk.rewind();
        rows = chunk.advance();
      }
      return rows > 0;
    }
  }
}
