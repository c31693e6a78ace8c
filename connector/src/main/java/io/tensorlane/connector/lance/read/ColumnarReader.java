package io.tensorlane.connector.lance.read;

import static java.util.Objects.requireNonNull;

import io.tensorlane.deserializer.arrow.ArrowBatch;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Gives Spark vectors that read Lance's memory in place. */
final class ColumnarReader extends BatchesReader<ColumnarBatch> {

  private volatile Thread consumer = Thread.currentThread();

  private @Nullable ArrowBatch batch;

  ColumnarReader(TaskBatches batches) {
    super(batches);
  }

  @Override
  public boolean next() {
    consumer = Thread.currentThread();
    batch = batches.next();
    return batch != null;
  }

  @Override
  public ColumnarBatch get() {
    return requireNonNull(batch).asVectors();
  }

  /**
   * A thread that feeds a Python UDF or a pipe may still be inside the last batch, and freeing that
   * would crash the JVM. Spark stops such a thread only after this call.
   */
  @Override
  public void close() {
    Thread feeder = consumer;
    if (feeder.equals(Thread.currentThread()) || !feeder.isAlive()) {
      batches.close();
      return;
    }
    Thread closer = new Thread(() -> closeAfter(feeder), "tensorlane-lance-closer");
    closer.setDaemon(true);
    closer.start();
  }

  private void closeAfter(Thread feeder) {
    try (batches) {
      feeder.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
