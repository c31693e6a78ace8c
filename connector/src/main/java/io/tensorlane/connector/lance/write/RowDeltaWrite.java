package io.tensorlane.connector.lance.write;

import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.commit.RowDelta;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.RowLevelOperation.Command;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A DELETE, UPDATE or MERGE of the version that it scans. */
public final class RowDeltaWrite implements DeltaWrite, DeltaBatchWrite {
  private final TableVersion scanned;
  private final @Nullable LanceWriterFactory writers;
  private final JobCommit job;
  private final boolean keepsIds;
  private final Command command;

  /** A statement that only deletes has no columns. To keep them, a row's id follows its address. */
  public RowDeltaWrite(
      TableVersion scanned,
      StructType columns,
      Map<String, String> options,
      boolean keepsIds,
      Command command) {
    this.command = command;
    this.scanned = scanned;
    this.keepsIds = keepsIds;
    this.writers =
        columns.isEmpty() ? null : LanceWriterFactory.forRewrite(scanned, columns, options);
    this.job = new JobCommit(scanned.table());
  }

  @Override
  public DeltaBatchWrite toBatch() {
    return this;
  }

  @Override
  public DeltaWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    LanceWriterFactory rows = writers;
    boolean withIds = keepsIds;
    return (partition, task) -> new RowDeltaWriter(rows, withIds);
  }

  @Override
  public boolean useCommitCoordinator() {
    return false;
  }

  @Override
  public void commit(WriterCommitMessage[] tasks) {
    TaskCommit all = TaskCommit.of(tasks);
    long inserted = all.written.rows() - all.updatedRows;
    long deleted = all.deleted.count() - all.updatedRows;
    job.commit(
        new RowDelta(
            scanned,
            all.deleted,
            Optional.ofNullable(writers).map(LanceWriterFactory::files),
            all.written,
            /* exclusive= */ inserted > 0),
        // Delta's names.
        switch (command) {
          case DELETE -> Map.of("numDeletedRows", deleted);
          case UPDATE -> Map.of("numUpdatedRows", all.updatedRows);
          case MERGE -> mergeMetrics(inserted, all.updatedRows, deleted);
        });
  }

  static Map<String, Long> mergeMetrics(long inserted, long updated, long deleted) {
    return Map.of(
        "numTargetRowsInserted",
        inserted,
        "numTargetRowsUpdated",
        updated,
        "numTargetRowsDeleted",
        deleted,
        "numOutputRows",
        inserted + updated);
  }

  @Override
  public void abort(WriterCommitMessage[] tasks) {
    job.abort(tasks);
  }

  @Override
  public String toString() {
    return "LanceRowDelta(%s)".formatted(scanned);
  }
}
