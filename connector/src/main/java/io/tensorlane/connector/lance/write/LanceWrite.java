package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.sdk.Commit;
import io.tensorlane.connector.lance.sdk.WrittenFragments;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.UsageException;
import java.util.Map;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/** One write, which is one commit. */
public final class LanceWrite implements Write, BatchWrite {
  private final WriteMode mode;
  private final Commit commit;
  private final LanceWriterFactory writers;

  LanceWrite(WriteMode mode, Commit commit, LanceWriterFactory writers) {
    this.mode = mode;
    this.commit = commit;
    this.writers = writers;
  }

  /** Throws a {@link UsageException} if the options are wrong or the columns cannot be stored. */
  public static LanceWrite plan(
      TableLocation table, StructType columns, WriteMode mode, Map<String, String> options) {
    return new WritePlanner(
            table, columns, WriteSettings.parse(options), SQLConf.get().caseSensitiveAnalysis())
        .plan(mode);
  }

  @Override
  public BatchWrite toBatch() {
    return this;
  }

  @Override
  public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return writers;
  }

  /** Each attempt writes files of its own, so that a second one needs no permission. */
  @Override
  public boolean useCommitCoordinator() {
    return false;
  }

  @Override
  public void commit(WriterCommitMessage[] tasks) {
    WrittenFragments written = WrittenFragments.of(tasks);
    TableLocation table = writers.files().table();
    try {
      if (commit.run(written)) {
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("The commit to " + table + " was interrupted", e);
    }
    written.discard(table);
    if (mode != WriteMode.CREATE_IF_ABSENT) {
      throw new UsageException(
          "The Lance table %s already exists: another job created it during this write. Append to it or overwrite it."
              .formatted(table));
    }
  }

  @Override
  public void abort(WriterCommitMessage[] tasks) {
    commit.abandon(WrittenFragments.of(tasks));
  }

  @Override
  public String toString() {
    return "LanceWrite(%s, %s)".formatted(writers.files().table(), mode);
  }
}
