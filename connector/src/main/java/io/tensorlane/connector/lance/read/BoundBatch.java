package io.tensorlane.connector.lance.read;

import io.tensorlane.deserializer.arrow.ArrowBatch;
import io.tensorlane.deserializer.arrow.RowChunk;
import java.util.function.ObjIntConsumer;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** Some columns of the batches of one pass. Only the first batch tells how they are stored. */
final class BoundBatch {
  private final Projection projection;
  private @Nullable ArrowBatch batch;
  private @Nullable RowChunk chunk;

  BoundBatch(Projection projection) {
    this.projection = projection;
  }

  /** With the rows that the pass has kept so far. It is the same object each time. */
  ArrowBatch load(ScanPass pass) {
    if (batch == null) {
      batch = projection.bind(pass);
    }
    pass.loadInto(batch);
    return batch;
  }

  /** Visits those rows, with their positions in the batch. A row is valid until the next. */
  void forEachRow(ScanPass pass, ObjIntConsumer<UnsafeRow> visitor) {
    ArrowBatch loaded = load(pass);
    RowChunk rows = chunk == null ? new RowChunk(loaded) : chunk;
    chunk = rows;
    rows.rewind();
    for (int done = 0, count = rows.advance(); count > 0; done += count, count = rows.advance()) {
      for (int row = 0; row < count; row++) {
        visitor.accept(rows.row(row), loaded.position(done + row));
      }
    }
  }
}
