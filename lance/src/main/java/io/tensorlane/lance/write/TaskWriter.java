package io.tensorlane.lance.write;

import static java.util.Objects.requireNonNull;

import io.tensorlane.format.arrow.LeafStatistics;
import io.tensorlane.lance.jni.ArrowMemory;
import io.tensorlane.lance.jni.MemoryBudget;
import io.tensorlane.lance.jni.NativeHeap;
import io.tensorlane.lance.partition.Partition;
import io.tensorlane.lance.partition.PartitionMarks;
import io.tensorlane.lance.partition.Partitioning;
import io.tensorlane.lance.snapshot.Fragments;
import io.tensorlane.lance.workaround.HeldPages;
import io.tensorlane.lance.workaround.PageEncodings;
import io.tensorlane.lance.workaround.SlicedBooleans;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The fragments that one task writes. Closing it before it has finished removes them. */
public final class TaskWriter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TaskWriter.class);
  private static final int RELEASE_WAIT_MILLIS = 5000;

  private final FileSpec spec;
  private final boolean hasDictionaries;
  private final BufferAllocator allocator = ArrowMemory.child("write");
  private final List<FragmentMetadata> written = new ArrayList<>();
  private @Nullable FragmentWriter current;
  private @Nullable PageEncodings encodings;
  private @Nullable HeldPages pages;
  private @Nullable Dictionaries dictionaries;
  private @Nullable ShadowFile shadow;

  /** What the current file's rows took in memory. */
  private long givenBytes;

  private @Nullable Partition partition;
  private boolean finished;
  private boolean closed;

  public TaskWriter(FileSpec spec) {
    this.spec = spec;
    hasDictionaries = Dictionaries.among(spec.schema().getFields()).findAny().isPresent();
  }

  /** For the buffers of the batches, whose builder must be closed before this is. */
  public BufferAllocator allocator() {
    return allocator;
  }

  /** The most rows that the next batch may have. */
  public int rowsLeftInFile() {
    return SlicedBooleans.rowsThatFit(spec.maxRows(), current == null ? 0 : current.rows());
  }

  /** Takes over a batch, and waits while Lance is behind. The statistics hold until it is taken. */
  public void write(List<LeafStatistics> statistics, Supplier<ArrowRecordBatch> batch)
      throws InterruptedException {
    NativeHeap.keepTrimInWrite();
    if (encodings != null && !encodings.suit(statistics)) {
      endFile();
    }
    // Taking the batch clears its statistics.
    PageEncodings chosen =
        encodings == null || hasDictionaries ? new PageEncodings(spec, statistics) : encodings;
    try (ArrowRecordBatch given = batch.get()) {
      if (current != null && !requireNonNull(dictionaries).fit(given)) {
        endFile();
      }
      write(given, chosen);
    }
    if (rowsLeftInFile() == 0 || (shadow != null && givenBytes >= spec.maxBytes())) {
      endFile();
    }
  }

  private void write(ArrowRecordBatch given, PageEncodings ofNewFile) throws InterruptedException {
    if (current == null) {
      encodings = ofNewFile;
      dictionaries = new Dictionaries(encodings.schema().getFields(), allocator);
      shadow = ShadowFile.start(spec, encodings, allocator);
      // Lance would end a file and its shadow at different rows.
      current =
          FragmentWriter.start(
              shadow == null ? spec : spec.withoutByteLimit(), encodings.schema(), allocator);
      // Lance counts only written pages towards the size of a file.
      pages =
          new HeldPages(
              encodings.schema(),
              Math.min(MemoryBudget.WRITE_BYTES, spec.maxBytes() / 4),
              allocator);
    }
    try (ArrowRecordBatch rows = requireNonNull(pages).bound(given)) {
      givenBytes += given.computeBodyLength();
      if (shadow != null) {
        shadow.write(rows);
      }
      current.write(requireNonNull(dictionaries).encode(rows));
    }
  }

  /** The rows from now on go to other files, and are all of this partition. */
  public void startPartition(Partition next) throws InterruptedException {
    endFile();
    partition = next;
  }

  /** The check runs once the last file is complete. If it throws, closing removes the files. */
  public WrittenFragments finish(Runnable lastCheck) throws InterruptedException {
    endFile();
    lastCheck.run();
    finished = true;
    return new WrittenFragments(written);
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    if (current != null) {
      written.addAll(current.cancel());
    }
    if (shadow != null) {
      shadow.discard();
    }
    if (!finished) {
      new WrittenFragments(written).discard(spec.table());
    }
    // After a failure, Lance's other threads may not yet have dropped their batches.
    boolean interrupted = Thread.interrupted();
    for (int waited = 0;
        allocator.getAllocatedMemory() > 0 && waited < RELEASE_WAIT_MILLIS;
        waited++) {
      LockSupport.parkNanos(Duration.ofMillis(1).toNanos());
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    if (allocator.getAllocatedMemory() == 0) {
      allocator.close();
    } else {
      LOG.warn(
          "Lance still holds {} bytes of a write to {}",
          allocator.getAllocatedMemory(),
          spec.table());
    }
  }

  private void endFile() throws InterruptedException {
    if (current != null) {
      List<FragmentMetadata> fragments = current.finish();
      current = null;
      encodings = null;
      givenBytes = 0;
      written.addAll(fragments);
      List<Field> columns = spec.schema().getFields();
      for (int i = written.size() - fragments.size(); i < written.size(); i++) {
        List<DataFile> files = written.get(i).getFiles();
        for (DataFile file : files) {
          if (partition != null) {
            PartitionMarks.record(spec.table(), file, Partitioning.of(columns), partition);
          }
        }
        written.set(
            i,
            Fragments.withFiles(
                written.get(i),
                files.stream().map(file -> NewFile.seal(spec.table(), file, columns)).toList()));
      }
      if (shadow != null) {
        shadow.requireReadable();
        shadow.discard();
        shadow = null;
      }
    }
  }
}
