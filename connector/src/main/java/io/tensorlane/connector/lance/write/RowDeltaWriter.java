package io.tensorlane.connector.lance.write;

import static java.util.Objects.requireNonNull;

import io.tensorlane.lance.commit.DeletedRows;
import io.tensorlane.lance.write.RowLineage;
import io.tensorlane.lance.write.WrittenFragments;
import java.io.IOException;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/**
 * Writes a task's new rows, and only notes the addresses of its deleted ones. So a second attempt
 * at the task changes nothing.
 */
final class RowDeltaWriter implements DeltaWriter<InternalRow> {
  private final DeletedRows deleted = new DeletedRows();
  private final @Nullable LanceWriterFactory writers;
  private final @Nullable LanceDataWriter rows;

  /** Updated rows that keep their stable ids, which cannot share a fragment with new rows. */
  private final @Nullable LanceDataWriter moved;

  private final LongStream.Builder movedIds = LongStream.builder();
  private long updatedRows;

  /** Null for a statement that only deletes. */
  RowDeltaWriter(@Nullable LanceWriterFactory writers, boolean keepsIds) {
    this.writers = writers;
    rows = writers == null ? null : writers.open();
    moved = writers == null || !keepsIds ? null : writers.open();
  }

  @Override
  public void delete(InternalRow metadata, InternalRow address) {
    deleted.add(address.getLong(0));
  }

  @Override
  public void update(InternalRow metadata, InternalRow address, InternalRow row)
      throws IOException {
    delete(metadata, address);
    updatedRows++;
    if (moved == null) {
      requireNonNull(rows).write(row);
    } else {
      movedIds.add(address.getLong(1));
      moved.write(row);
    }
  }

  @Override
  public void insert(InternalRow row) throws IOException {
    requireNonNull(rows).write(row);
  }

  @Override
  public WriterCommitMessage commit() throws IOException {
    WrittenFragments updated =
        moved == null
            ? WrittenFragments.NONE
            : RowLineage.withIds(moved.finish(), movedIds.build().toArray());
    try {
      WrittenFragments others = rows == null ? WrittenFragments.NONE : rows.finish();
      return new TaskCommit(
          WrittenFragments.of(Stream.of(updated, others)), deleted, updatedRows, Set.of());
    } catch (IOException | RuntimeException e) {
      updated.discard(requireNonNull(writers).files().table());
      throw e;
    }
  }

  @Override
  public void abort() {
    close();
  }

  @Override
  public void close() {
    try (moved) {
      if (rows != null) {
        rows.close();
      }
    }
  }
}
