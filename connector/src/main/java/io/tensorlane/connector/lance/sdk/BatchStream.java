package io.tensorlane.connector.lance.sdk;

import io.tensorlane.deserializer.arrow.ArrowData;
import io.tensorlane.format.DataException;
import java.io.IOException;
import java.util.List;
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
  private final SharedTable table;
  private final RowSelection rows;
  private final @Nullable List<String> columns;
  private final BufferAllocator allocator = ArrowMemory.child("scan");
  private final ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator);
  private final BatchFetcher batches;
  private final boolean openedTable;
  private @Nullable LanceScanner scanner;
  private List<Field> fields = List.of();
  private boolean streaming;
  private boolean closed;

  public BatchStream(
      TableVersion version,
      ScanRequest request,
      RowSelection rows,
      int batchRows,
      boolean readAhead) {
    this.rows = rows;
    columns = request.columns();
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
    return table.densestRowBytes(rows.fragmentIds(), columns);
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
    try {
      return batches.next();
    } catch (IOException e) {
      throw failure(e);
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
    LanceScanner started = scanner;
    try (allocator;
        stream;
        started) {
      batches.close();
      if (streaming) {
        stream.release();
      }
    } catch (Exception e) {
      throw failure(e);
    } finally {
      OpenTables.release(table);
    }
  }

  private void start(ScanOptions options) {
    try {
      scanner = table.newScan(options, columns);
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
