package io.tensorlane.connector.lance.sdk;

import java.time.Duration;
import java.util.List;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.jspecify.annotations.Nullable;
import org.lance.Fragment;
import org.lance.WriteParams;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Streams one task's batches into fragments. Lance pulls, whereas Spark pushes, so Lance's call
 * runs on a thread of its own. Closing it before it has finished removes what it wrote.
 */
public final class FragmentWriter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FragmentWriter.class);
  private static final Duration RELEASE_WAIT = Duration.ofSeconds(5);

  private final FileSpec spec;
  private final BufferAllocator allocator = ArrowMemory.child("write");
  private final BatchHandoff handoff = new BatchHandoff();
  private final Thread thread = new Thread(this::run, "tensorlane-lance-writer");
  private volatile WrittenFragments written = new WrittenFragments(List.of());
  private volatile @Nullable Throwable failure;
  private long rows;
  private boolean finished;
  private boolean closed;

  public FragmentWriter(FileSpec spec) {
    this.spec = spec;
    thread.setDaemon(true);
  }

  /** For the buffers of the batches, which must all be closed before this writer is. */
  public BufferAllocator allocator() {
    return allocator;
  }

  /** Takes over the batch, and waits while Lance is behind. */
  public void write(ArrowRecordBatch batch) throws InterruptedException {
    if (thread.getState() == Thread.State.NEW) {
      thread.start();
    }
    rows += batch.getLength();
    if (!handoff.put(batch)) {
      throw failed();
    }
  }

  public WrittenFragments finish() throws InterruptedException {
    handoff.end();
    thread.join();
    if (failure != null || written.rows() != rows) {
      throw failed();
    }
    finished = true;
    return written;
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    // Lance sees an ordinary end, since only then does it name the files that it wrote.
    handoff.cancel();
    boolean interrupted = awaitLance();
    if (!finished) {
      written.discard(spec.table);
    }
    if (allocator.getAllocatedMemory() == 0) {
      allocator.close();
    } else {
      LOG.warn(
          "Lance still holds {} bytes of a write to {}",
          allocator.getAllocatedMemory(),
          spec.table);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Waits for the call to end and, after a failure, for Lance's other threads to drop their
   * batches.
   */
  private boolean awaitLance() {
    boolean interrupted = false;
    for (long waitedMillis = 0;
        thread.isAlive()
            || (allocator.getAllocatedMemory() > 0 && waitedMillis < RELEASE_WAIT.toMillis()); ) {
      try {
        thread.join();
        if (allocator.getAllocatedMemory() > 0) {
          Thread.sleep(1);
          waitedMillis++;
        }
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    return interrupted;
  }

  private void run() {
    try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator)) {
      Data.exportArrayStream(
          allocator, new HandoffReader(allocator, spec.schema(), handoff), stream);
      try {
        written =
            new WrittenFragments(
                Fragment.write()
                    .datasetUri(spec.table.uri())
                    .data(stream)
                    .writeParams(params())
                    .execute());
      } finally {
        // Unless Lance took the stream over, which leaves this struct empty.
        stream.release();
      }
    } catch (Throwable e) {
      failure = e;
    } finally {
      handoff.cancel();
    }
  }

  private WriteParams params() {
    // In this mode Lance takes the schema from the stream, and does not open the table.
    return new WriteParams.Builder()
        .withMode(WriteParams.WriteMode.CREATE)
        .withDataStorageVersion(spec.format.toString())
        .withMaxRowsPerFile(spec.maxRows)
        .withMaxBytesPerFile(spec.maxBytes)
        .withStorageOptions(spec.table.storageOptions())
        .build();
  }

  private LanceException failed() {
    Throwable cause = failure;
    return cause != null
        ? LanceException.of("write to", spec.table, cause)
        : new LanceException(
            "Lance wrote %d of the %d rows that it was given for %s."
                .formatted(written.rows(), rows, spec.table));
  }
}
