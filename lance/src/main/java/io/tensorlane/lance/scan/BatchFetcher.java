package io.tensorlane.lance.scan;

import io.tensorlane.lance.jni.HelperThreads;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Takes the batches of a window, and can have the next one read while the caller works on another.
 * Lance starts to read only when it is asked, and with few cores it also decodes only then.
 */
final class BatchFetcher implements AutoCloseable {
  final WindowScan scan;
  private ArrowArray current;
  private ArrowArray spare;

  /** The filling of {@link #spare}, which gives its failure if it has one. */
  private @Nullable CompletableFuture<Optional<RuntimeException>> pending;

  BatchFetcher(WindowScan scan, BufferAllocator allocator) {
    this.scan = scan;
    current = emptyBatch(allocator);
    spare = emptyBatch(allocator);
  }

  void readAhead() {
    ArrowArray batch = spare;
    if (pending == null) {
      pending = CompletableFuture.supplyAsync(() -> fill(batch), HelperThreads.READERS);
    }
  }

  /**
   * After the last batch. Its reader may never ask again, and Lance tells the bytes only at the
   * end.
   */
  void finish() {
    pending = CompletableFuture.completedFuture(fill(spare));
  }

  /** Frees the last batch and gives the next, or null at the end. */
  @Nullable ArrowArray next() {
    release(current);
    Optional<RuntimeException> failure = pending == null ? fill(spare) : pending.join();
    pending = null;
    if (failure.isPresent()) {
      throw failure.get();
    }
    ArrowArray filled = spare;
    spare = current;
    current = filled;
    return isFilled(filled) ? filled : null;
  }

  @Override
  public void close() {
    try (scan;
        ArrowArray last = current;
        ArrowArray unread = spare) {
      if (pending != null) {
        pending.handle((failure, bug) -> true).join();
      }
      release(last);
      release(unread);
    }
  }

  private Optional<RuntimeException> fill(ArrowArray batch) {
    try {
      scan.fill(batch);
      return Optional.empty();
    } catch (RuntimeException e) {
      return Optional.of(e);
    }
  }

  private static ArrowArray emptyBatch(BufferAllocator allocator) {
    ArrowArray batch = ArrowArray.allocateNew(allocator);
    batch.markReleased();
    return batch;
  }

  static void release(ArrowArray batch) {
    if (isFilled(batch)) {
      batch.release();
      batch.markReleased();
    }
  }

  /** A stream marks its end by leaving the struct empty. */
  static boolean isFilled(ArrowArray batch) {
    return batch.snapshot().release != 0;
  }
}
