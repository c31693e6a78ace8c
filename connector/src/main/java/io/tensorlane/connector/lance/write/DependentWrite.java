package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.sdk.DeletedRows;
import io.tensorlane.connector.lance.sdk.RowCommit;
import io.tensorlane.connector.lance.sdk.TableLayout;
import io.tensorlane.connector.lance.sdk.TableVersion;
import io.tensorlane.connector.lance.sdk.WrittenFragments;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.apache.spark.sql.types.StructType;

/**
 * A write that conflicts if another job adds rows to the version that it read: an overwrite of the
 * rows that match a condition, or a MERGE that only inserts.
 */
public final class DependentWrite implements Write, BatchWrite {
  private final TableVersion scanned;
  private final Supplier<DeletedRows> replaced;
  private final LanceWriterFactory writers;
  private final RowCommit commit;
  private final Optional<RowCondition> condition;

  /** The replaced rows are looked for at the commit. */
  public DependentWrite(
      TableVersion scanned,
      StructType columns,
      Map<String, String> options,
      Supplier<DeletedRows> replaced,
      Optional<RowCondition> condition) {
    this.condition = condition;
    this.scanned = scanned;
    this.replaced = replaced;
    this.writers =
        LanceWriterFactory.forAppend(scanned.location(), TableLayout.of(scanned), columns, options);
    this.commit = new RowCommit(scanned, Optional.of(writers.files()));
  }

  @Override
  public BatchWrite toBatch() {
    return this;
  }

  @Override
  public StreamingWrite toStreaming() {
    throw RowCondition.notInStreams();
  }

  @Override
  public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return condition.map(check -> check.enforcedOn(writers)).orElse(writers);
  }

  @Override
  public boolean useCommitCoordinator() {
    return false;
  }

  @Override
  public void commit(WriterCommitMessage[] tasks) {
    commit.run(replaced.get(), WrittenFragments.of(tasks), /* exclusive= */ true);
  }

  @Override
  public void abort(WriterCommitMessage[] tasks) {
    commit.abandon(WrittenFragments.of(tasks));
  }

  @Override
  public String toString() {
    return "LanceWrite(%s, replacing or merging)".formatted(scanned);
  }
}
