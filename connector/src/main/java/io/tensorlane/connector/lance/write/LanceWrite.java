package io.tensorlane.connector.lance.write;

import io.tensorlane.format.UsageException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.commit.Change;
import io.tensorlane.lance.commit.DeletedRows;
import io.tensorlane.lance.commit.RowDelta;
import io.tensorlane.lance.commit.StreamBatch;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.jspecify.annotations.Nullable;

/** A write of rows: one commit, or one for each batch of a stream. */
public final class LanceWrite implements Write, BatchWrite, StreamingWrite {
  private final WriteMode mode;

  /** The version after which no other job may have added rows. */
  private final @Nullable TableVersion scanned;

  private final WritePlanner.Plan plan;
  private final Optional<RowCondition> condition;
  private final String queryId;
  private JobCommit job;

  private LanceWrite(
      WriteMode mode,
      @Nullable TableVersion scanned,
      WritePlanner.Plan plan,
      Optional<RowCondition> condition,
      String queryId) {
    this.mode = mode;
    this.scanned = scanned;
    this.plan = plan;
    this.condition = condition;
    this.queryId = queryId;
    this.job = new JobCommit(table());
  }

  /**
   * Throws a {@link UsageException} if the options are wrong or the columns cannot be stored. The
   * rows must meet the condition. The id matters to a stream alone.
   */
  public static LanceWrite of(
      WriteRequest request, Optional<RowCondition> condition, String queryId) {
    return new LanceWrite(
        request.mode(), null, new WritePlanner(request).plan(), condition, queryId);
  }

  /** An overwrite of the rows that match a condition, which are looked for at the commit. */
  public static LanceWrite replacing(
      TableVersion scanned,
      WriteRequest request,
      RowCondition condition,
      Supplier<DeletedRows> matching) {
    return conditional(
        scanned,
        LanceWriterFactory.forAppend(request, scanned.layout()),
        Optional.of(condition),
        matching);
  }

  /** Commits a table without rows. */
  public static void writeEmpty(WriteRequest request) {
    of(request, Optional.empty(), "").commit(new WriterCommitMessage[0]);
  }

  public boolean isPlainAppend() {
    return mode == WriteMode.APPEND && scanned == null;
  }

  /** This append, for a statement that has read a version of its table. */
  public LanceWrite afterReading(TableVersion scanned) {
    return conditional(scanned, plan.writers(), condition, DeletedRows::new);
  }

  @Override
  public BatchWrite toBatch() {
    return this;
  }

  @Override
  public StreamingWrite toStreaming() {
    if (condition.isPresent()) {
      throw new UsageException("A stream has no option replaceWhere. Use it in foreachBatch.");
    }
    return this;
  }

  @Override
  public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return condition.map(check -> check.enforcedOn(plan.writers())).orElse(plan.writers());
  }

  @Override
  public StreamingDataWriterFactory createStreamingWriterFactory(PhysicalWriteInfo info) {
    job = new JobCommit(table());
    return plan.writers();
  }

  /** Each attempt writes files of its own, so that a second one needs no permission. */
  @Override
  public boolean useCommitCoordinator() {
    return false;
  }

  @Override
  public void commit(WriterCommitMessage[] tasks) {
    job.commit(change(tasks));
  }

  @Override
  public void commit(long epoch, WriterCommitMessage[] tasks) {
    job.commit(new StreamBatch(change(tasks), queryId, epoch));
  }

  @Override
  public void abort(WriterCommitMessage[] tasks) {
    job.abort(tasks);
  }

  @Override
  public void abort(long epoch, WriterCommitMessage[] tasks) {
    job.abort(tasks);
  }

  @Override
  public String toString() {
    return "LanceWrite(%s, %s)"
        .formatted(table(), scanned == null ? mode : "after reading version " + scanned.number());
  }

  /** It conflicts if another job has added rows to the version that it read. */
  private static LanceWrite conditional(
      TableVersion scanned,
      LanceWriterFactory writers,
      Optional<RowCondition> condition,
      Supplier<DeletedRows> replaced) {
    return new LanceWrite(
        WriteMode.APPEND,
        scanned,
        new WritePlanner.Plan(
            writers,
            (files, written) ->
                new RowDelta(
                    scanned, replaced.get(), Optional.of(files), written, /* exclusive= */ true)),
        condition,
        "");
  }

  private Change change(WriterCommitMessage[] tasks) {
    return plan.change().apply(plan.writers().files(), TaskCommit.of(tasks).written);
  }

  private TableHandle table() {
    return plan.writers().files().table();
  }
}
