package io.tensorlane.lance.scan;

import io.tensorlane.lance.workaround.SchemaExport;
import io.tensorlane.lance.workaround.SpannedPages;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.lance.ipc.LanceScanner;

/** The SDK's scan of one window. It starts with the first batch, on whichever thread asks. */
final class WindowScan implements AutoCloseable {
  final Window window;
  private final SdkScan scan;
  private final SpannedPages pages;
  private final ArrowArrayStream stream;
  private @Nullable LanceScanner scanner;
  private List<Field> fields = List.of();
  private boolean started;
  private long rows;

  WindowScan(SdkScan scan, Window window, BufferAllocator allocator) {
    this.scan = scan;
    this.window = window;
    pages = new SpannedPages(scan.spec, window.batchRows(), window.pick() instanceof Window.Where);
    stream = ArrowArrayStream.allocateNew(allocator);
  }

  /** The columns of a batch, once there has been one. */
  List<Field> fields() {
    return fields;
  }

  /** Leaves the batch empty at the end. */
  void fill(ArrowArray batch) {
    scan.task.call(
        window.fragments(),
        () -> {
          if (!started) {
            started = true;
            restart(true);
          }
          return tryToFill(batch);
        });
  }

  private boolean tryToFill(ArrowArray batch) throws Exception {
    while (scanner != null) {
      try {
        stream.getNext(batch);
      } catch (IOException e) {
        if (!pages.shrink(e)) {
          throw e;
        }
        restart(true);
        continue;
      }
      if (!BatchFetcher.isFilled(batch)) {
        restart(pages.advance());
      } else if (pages.isNew(batch.snapshot().length)) {
        rows += batch.snapshot().length;
        return true;
      } else {
        BatchFetcher.release(batch);
      }
    }
    if (window.isFetch() && rows != window.rows()) {
      throw new IOException("it gave %d rows in place of %d".formatted(rows, window.rows()));
    }
    return false;
  }

  @Override
  public void close() {
    try (stream) {
      scan.task.call(window.fragments(), () -> restart(false));
    }
  }

  /** Stops the SDK's scan, and if need be starts that of the window's next part. */
  @SuppressWarnings("try") // The scanner's close declares any exception.
  private boolean restart(boolean again) throws Exception {
    try (LanceScanner ended = scanner) {
      scanner = null;
      if (ended != null) {
        stream.release();
        ended.getStats().ifPresent(stats -> scan.task.countBytes(stats.getBytesRead()));
      }
    }
    scanner = again ? scan.start(window, pages.part()).orElse(null) : null;
    if (scanner != null) {
      SchemaExport.openStream(scanner, stream);
      fields = SchemaExport.of(stream).getFields();
    }
    return scanner != null;
  }
}
