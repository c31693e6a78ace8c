package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.sdk.Commit;
import io.tensorlane.connector.lance.sdk.WrittenFragments;
import io.tensorlane.format.UsageException;
import java.util.Optional;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;

/** One write, which is one commit. */
public final class LanceWrite implements Write, BatchWrite {
  private final WriteMode mode;
  private final Commit commit;
  private final LanceWriterFactory writers;
  private final String queryId;
  private final Optional<RowCondition> condition;

  private LanceWrite(WriteRequest request, String queryId, Optional<RowCondition> condition) {
    WritePlanner.Plan plan = new WritePlanner(request).plan();
    this.condition = condition;
    this.mode = request.mode();
    this.commit = new Commit(plan.writers().files(), plan.intent());
    this.writers = plan.writers();
    this.queryId = queryId;
  }

  /**
   * Throws a {@link UsageException} if the options are wrong or the columns cannot be stored. The
   * id matters to a stream alone.
   */
  public static LanceWrite plan(WriteRequest request, String queryId) {
    return new LanceWrite(request, queryId, Optional.empty());
  }

  /** A write whose rows must all meet a condition. */
  public static LanceWrite plan(WriteRequest request, RowCondition condition) {
    return new LanceWrite(request, "", Optional.of(condition));
  }

  /** Commits a table without rows. */
  public static void writeEmpty(WriteRequest request) {
    plan(request, "").commit(new WriterCommitMessage[0]);
  }

  @Override
  public BatchWrite toBatch() {
    return this;
  }

  @Override
  public StreamingWrite toStreaming() {
    if (condition.isPresent()) {
      throw RowCondition.notInStreams();
    }
    return new EpochWrite(queryId, commit, writers);
  }

  @Override
  public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return condition.map(check -> check.enforcedOn(writers)).orElse(writers);
  }

  /** Each attempt writes files of its own, so that a second one needs no permission. */
  @Override
  public boolean useCommitCoordinator() {
    return false;
  }

  @Override
  public void commit(WriterCommitMessage[] tasks) {
    WrittenFragments written = WrittenFragments.of(tasks);
    if (commit.run(written)) {
      return;
    }
    written.discard(writers.files().table());
    if (mode != WriteMode.CREATE_IF_ABSENT) {
      throw new UsageException(
          "The Lance table %s already exists: another job created it during this write. Append to it or overwrite it."
              .formatted(writers.files().table()));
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
