package io.tensorlane.connector.lance.write;

import static java.util.Objects.requireNonNull;

import io.tensorlane.connector.lance.sdk.DeletedRows;
import io.tensorlane.connector.lance.sdk.WrittenFragments;
import java.io.IOException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/**
 * Writes a task's new rows, and only notes the addresses of its deleted ones. So a second attempt
 * at the task changes nothing.
 */
final class RowChangeWriter implements DeltaWriter<InternalRow> {
  private final DeletedRows deleted = new DeletedRows();
  private final @Nullable DataWriter<InternalRow> rows;
  private boolean inserted;

  /** Null for a statement that only deletes. */
  RowChangeWriter(@Nullable LanceWriterFactory writers) {
    rows = writers == null ? null : writers.open();
  }

  @Override
  public void delete(InternalRow metadata, InternalRow address) {
    deleted.add(address.getLong(0));
  }

  @Override
  public void update(InternalRow metadata, InternalRow address, InternalRow row)
      throws IOException {
    delete(metadata, address);
    requireNonNull(rows).write(row);
  }

  @Override
  public void insert(InternalRow row) throws IOException {
    inserted = true;
    requireNonNull(rows).write(row);
  }

  @Override
  public WriterCommitMessage commit() throws IOException {
    return new RowChanges(
        deleted,
        WrittenFragments.of(new WriterCommitMessage[] {rows == null ? null : rows.commit()}),
        inserted);
  }

  @Override
  public void abort() throws IOException {
    close();
  }

  @Override
  public void close() throws IOException {
    if (rows != null) {
      rows.close();
    }
  }
}
