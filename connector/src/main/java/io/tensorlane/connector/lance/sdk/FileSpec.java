package io.tensorlane.connector.lance.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tensorlane.connector.lance.store.TableLocation;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import org.apache.arrow.vector.types.pojo.Schema;

/** How every task of one write lays out its data files. */
public final class FileSpec implements Serializable {
  private static final long serialVersionUID = 1L;

  final TableLocation table;
  final FormatVersion format;
  final int maxRows;
  final long maxBytes;

  /** Whether lists take the layout that suits any values, so that no file has to end early. */
  final boolean anyLists;

  /** Arrow's fields are not serializable. */
  private final byte[] schema;

  /** The fields carry their ids. */
  public FileSpec(
      TableLocation table, Schema schema, FormatVersion format, int maxRows, long maxBytes) {
    this(table, schema, format, maxRows, maxBytes, false);
  }

  private FileSpec(
      TableLocation table,
      Schema schema,
      FormatVersion format,
      int maxRows,
      long maxBytes,
      boolean anyLists) {
    if (maxRows < 1 || maxBytes < 1) {
      throw new IllegalArgumentException("Lance aborts the process on a file size of 0");
    }
    this.table = table;
    this.schema = schema.toJson().getBytes(UTF_8);
    this.format = format;
    this.maxRows = maxRows;
    this.maxBytes = maxBytes;
    this.anyLists = anyLists;
  }

  public FileSpec forAnyLists() {
    return new FileSpec(table, schema(), format, maxRows, maxBytes, true);
  }

  public TableLocation table() {
    return table;
  }

  public FormatVersion format() {
    return format;
  }

  public int maxRows() {
    return maxRows;
  }

  public long maxBytes() {
    return maxBytes;
  }

  public Schema schema() {
    try {
      return Schema.fromJSON(new String(schema, UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
