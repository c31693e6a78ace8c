package io.tensorlane.connector.lance.read;

import io.tensorlane.deserializer.arrow.ArrowBatch;
import org.jspecify.annotations.Nullable;

/** Some columns of the batches of one pass. Only the first batch tells how they are stored. */
final class BoundBatch {
  private final Projection projection;
  private @Nullable ArrowBatch batch;

  BoundBatch(Projection projection) {
    this.projection = projection;
  }

  /** With the rows that the pass has kept so far. It is the same object each time. */
  ArrowBatch load(ScanPass pass) {
    if (batch == null) {
      batch = projection.bind(pass.stream);
    }
    pass.loadInto(batch);
    return batch;
  }
}
