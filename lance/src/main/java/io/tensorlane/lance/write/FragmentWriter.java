package io.tensorlane.lance.write;

import io.tensorlane.lance.LanceException;
import io.tensorlane.lance.StoredNames;
import io.tensorlane.lance.jni.HelperThreads;
import io.tensorlane.lance.storage.TableLocation;
import io.tensorlane.lance.workaround.ScannerStandIn;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.lance.Fragment;
import org.lance.FragmentMetadata;
import org.lance.WriteParams;

/**
 * Streams batches into one fragment, or more if they exceed the bytes of one. Lance pulls, whereas
 * Spark pushes, so Lance's call runs on a thread of its own.
 */
final class FragmentWriter {
  private final FileSpec spec;
  private final TableLocation.Address address;
  private final Schema schema;
  private final BufferAllocator allocator;
  private final BatchHandoff handoff = new BatchHandoff();
  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile List<FragmentMetadata> written = List.of();
  private volatile @Nullable Throwable failure;
  private int rows;

  private FragmentWriter(FileSpec spec, Schema schema, BufferAllocator allocator) {
    this.spec = spec;
    this.address = spec.table().address();
    this.schema = StoredNames.stored(schema);
    this.allocator = allocator;
  }

  /** The schema carries the hints for the encoder. */
  static FragmentWriter start(FileSpec spec, Schema schema, BufferAllocator allocator) {
    ScannerStandIn.loadLibrary();
    FragmentWriter writer = new FragmentWriter(spec, schema, allocator);
    HelperThreads.WRITERS.execute(writer::run);
    return writer;
  }

  int rows() {
    return rows;
  }

  /** Takes over the batch. */
  void write(ArrowRecordBatch batch) throws InterruptedException {
    rows += batch.getLength();
    if (!handoff.put(batch)) {
      throw failed();
    }
  }

  List<FragmentMetadata> finish() throws InterruptedException {
    handoff.end();
    ended.await();
    if (failure != null || new WrittenFragments(written).rows() != rows) {
      throw failed();
    }
    return written;
  }

  /**
   * Gives what was written so far. Lance sees an ordinary end, since only then does it name its
   * files.
   */
  List<FragmentMetadata> cancel() {
    handoff.cancel();
    boolean interrupted = false;
    while (ended.getCount() > 0) {
      try {
        ended.await();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return written;
  }

  private void run() {
    try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator)) {
      Data.exportArrayStream(allocator, new HandoffReader(allocator, schema, handoff), stream);
      try {
        written =
            Fragment.write()
                .datasetUri(address.uri())
                .data(stream)
                .writeParams(params(spec, address.storageOptions()))
                .execute();
      } finally {
        // Unless Lance took the stream over, which leaves this struct empty.
        stream.release();
      }
    } catch (Throwable e) {
      failure = e;
    } finally {
      handoff.cancel();
      ended.countDown();
    }
  }

  static WriteParams params(FileSpec spec, Map<String, String> storage) {
    // In this mode Lance takes the schema from the stream, and does not open the table.
    return new WriteParams.Builder()
        .withMode(WriteParams.WriteMode.CREATE)
        .withDataStorageVersion(spec.format().toString())
        .withMaxRowsPerFile(spec.maxRows())
        .withMaxBytesPerFile(spec.maxBytes())
        .withStorageOptions(storage)
        .build();
  }

  private LanceException failed() {
    Throwable cause = failure;
    return cause != null
        ? LanceException.of("write to", spec.table(), cause)
        : new LanceException(
            "Lance wrote %d of the %d rows that it was given for %s."
                .formatted(new WrittenFragments(written).rows(), rows, spec.table()));
  }
}
