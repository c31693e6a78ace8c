package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.sdk.RowCommit;
import io.tensorlane.connector.lance.sdk.TableVersion;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A DELETE, UPDATE or MERGE of the version that it scans. */
public final class RowChangeWrite implements DeltaWrite, DeltaBatchWrite {
  private final TableVersion scanned;
  private final @Nullable LanceWriterFactory writers;
  private final RowCommit commit;

  /** A statement that only deletes has no columns. */
  public RowChangeWrite(TableVersion scanned, StructType columns, Map<String, String> options) {
    this.scanned = scanned;
    this.writers =
        columns.isEmpty() ? null : LanceWriterFactory.forRewrite(scanned, columns, options);
    this.commit =
        new RowCommit(scanned, Optional.ofNullable(writers).map(LanceWriterFactory::files));
  }

  @Override
  public DeltaBatchWrite toBatch() {
    return this;
  }

  @Override
  public DeltaWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    LanceWriterFactory rows = writers;
    return (partition, task) -> new RowChangeWriter(rows);
  }

  @Override
  public boolean useCommitCoordinator() {
    return false;
  }

  @Override
  public void commit(WriterCommitMessage[] tasks) {
    RowChanges changes = RowChanges.of(tasks);
    commit.run(changes.deleted, changes.written, /* exclusive= */ changes.inserted);
  }

  @Override
  public void abort(WriterCommitMessage[] tasks) {
    commit.abandon(RowChanges.of(tasks).written);
  }

  @Override
  public String toString() {
    return "LanceRowChange(%s)".formatted(scanned);
  }
}
