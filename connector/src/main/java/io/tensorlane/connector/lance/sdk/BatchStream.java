package io.tensorlane.connector.lance.sdk;

import io.tensorlane.deserializer.arrow.ArrowData;
import io.tensorlane.format.DataException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.lance.fragment.DataFile;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/** The record batches of one scan, in Lance's own memory. One thread at a time may use it. */
public final class BatchStream implements AutoCloseable {
  /**
   * How Lance fails on a batch that spans two pages of a list of lists, none of them null or empty
   * (Lance issue 7538). The file is sound, and a row never spans pages. So a plain scan goes on in
   * windows that shrink around a page's end. Any other cannot seek, and starts again row by row.
   */
  private static final String SPANS_PAGES = "exceeds length of values";

  private final SharedTable table;
  private final ScanRequest request;
  private final int batchRows;
  private final RowSelection rows;
  private final BufferAllocator allocator = ArrowMemory.child("scan");
  private final ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator);
  private final boolean openedTable;
  private @Nullable LanceScanner scanner;
  private List<Field> fields = List.of();
  private BatchFetcher batches;
  private boolean streaming;
  private boolean restarted;
  private long delivered;

  // Of the scan at hand: its batch size, its rows so far, and those that an earlier one gave.
  private int stepRows;
  private long scanned;
  private long repeated;

  private boolean closed;

  public BatchStream(
      TableVersion version,
      ScanRequest request,
      RowSelection rows,
      int batchRows,
      boolean readAhead) {
    this.request = request;
    this.rows = rows;
    this.batchRows = batchRows;
    stepRows = batchRows;
    // Closing waits for the batch that is read ahead, which under a filter may be far off.
    batches =
        new BatchFetcher(
            stream, allocator, readAhead && request.filter() == null && request.nearest() == null);
    table = OpenTables.acquire(version);
    boolean started = false;
    try {
      openedTable = table.open();
      start(ScanOptionsFactory.of(request, rows, batchRows));
      started = true;
    } finally {
      if (!started) {
        close();
      }
    }
  }

  /** From the files' metadata: the bytes of a row's largest column, where the rows are largest. */
  public double densestRowBytes() {
    return table.densestRowBytes(rows.fragmentIds(), request.columns());
  }

  /** Whether the table was not yet open in this JVM. */
  public boolean openedTable() {
    return openedTable;
  }

  /** The batches' columns. Bind them by position: their names are not always the table's. */
  public List<Field> fields() {
    return fields;
  }

  /** Frees the last batch and gives the next, or null at the end. */
  public @Nullable ArrowData next() {
    while (true) {
      try {
        ArrowData batch = batches.next();
        if (batch == null) {
          // A window that was not filled is the last.
          if (!inWindows() || scanned < stepRows || !restart(Math.min(batchRows, 2L * stepRows))) {
            return null;
          }
        } else if ((scanned += batch.length()) > repeated) {
          delivered += batch.length();
          return batch;
        }
      } catch (IOException e) {
        // Rows that tie in a sort or a search may come in another order the next time.
        boolean repeatable =
            delivered == 0 || (request.order().isEmpty() && request.nearest() == null);
        if (!repeatable || stepRows == 1 || !String.valueOf(e.getMessage()).contains(SPANS_PAGES)) {
          throw failure(e);
        } else if (!restart(request.isPlain() ? stepRows / 2 : 1)) {
          return null;
        }
      }
    }
  }

  public boolean isClosed() {
    return closed;
  }

  /** How messages name the rows of this scan. */
  public String place() {
    List<Integer> ids = rows.fragmentIds();
    if (ids.size() == 1) {
      return "fragment %d (%s)"
          .formatted(
              ids.get(0),
              table.filesOf(ids.get(0)).stream()
                  .map(DataFile::getPath)
                  .collect(Collectors.joining(", ")));
    }
    return ids.isEmpty()
        ? "the rows"
        : "fragments %d to %d".formatted(ids.get(0), ids.get(ids.size() - 1));
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    try (allocator;
        stream) {
      stop();
    } catch (Exception e) {
      throw failure(e);
    } finally {
      OpenTables.release(table);
    }
  }

  private boolean inWindows() {
    return restarted && request.isPlain();
  }

  /** Goes on after the delivered rows, in batches of this size. False if there are no more. */
  private boolean restart(long size) {
    Optional<ScanOptions> options =
        request.isPlain()
            ? ScanOptionsFactory.window(request, rows, (int) size, delivered)
            : Optional.of(ScanOptionsFactory.of(request, rows, (int) size));
    if (options.isEmpty()) {
      return false;
    }
    try {
      stop();
    } catch (Exception e) {
      throw failure(e);
    } finally {
      batches = new BatchFetcher(stream, allocator, false);
    }
    restarted = true;
    stepRows = (int) size;
    scanned = 0;
    repeated = request.isPlain() ? 0 : delivered;
    start(options.get());
    return true;
  }

  private void stop() throws Exception {
    LanceScanner started = scanner;
    scanner = null;
    try (started) {
      batches.close();
      if (streaming) {
        streaming = false;
        stream.release();
      }
    }
  }

  private void start(ScanOptions options) {
    try {
      scanner = table.newScan(options, request.columns());
      CData.openStream(scanner, stream);
      streaming = true;
      fields = CData.schemaOf(stream).getFields();
    } catch (DataException e) {
      throw e.within(table.version().toString());
    } catch (Exception e) {
      throw failure(e);
    }
  }

  private LanceException failure(Exception cause) {
    return LanceException.of("read " + place() + " of", table.version().location(), cause);
  }
}
