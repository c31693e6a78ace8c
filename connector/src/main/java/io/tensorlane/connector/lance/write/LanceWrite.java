package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.commit.Change;
import io.tensorlane.lance.commit.CreateOrChange;
import io.tensorlane.lance.commit.DeletedRows;
import io.tensorlane.lance.commit.RowDelta;
import io.tensorlane.lance.commit.StreamBatch;
import io.tensorlane.lance.partition.Partitioning;
import io.tensorlane.lance.snapshot.Snapshot;
import io.tensorlane.lance.write.FileSpec;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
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
  private final WriteRequest request;
  private final WritePlanner.Plan plan;
  private final Optional<RowCondition> condition;
  private final @Nullable Basis basis;
  private final Optional<WriteId> id;
  private final String queryId;
  private JobCommit job;
  private @Nullable Function<Snapshot, ReplacedRows> ifCreated;

  /**
   * The version that a write rests on, and after which no other job may have added rows that count.
   *
   * @param replaced null for an append, for which all rows count
   */
  private record Basis(Snapshot table, @Nullable ReplacedRows replaced, boolean isMerge) {}

  private LanceWrite(
      WriteRequest request,
      WritePlanner.Plan plan,
      Optional<RowCondition> condition,
      @Nullable Basis basis,
      String queryId) {
    this.request = request;
    this.plan = plan;
    this.condition = condition;
    this.basis = basis;
    this.id = WriteId.of(request.options());
    this.queryId = queryId;
    this.job = new JobCommit(request.table());
  }

  /**
   * Throws a {@link UsageException} if the options are wrong or the columns cannot be stored. The
   * rows must meet the condition. The id matters to a stream alone.
   */
  public static LanceWrite of(
      WriteRequest request, Optional<RowCondition> condition, String queryId) {
    return new LanceWrite(request, new WritePlanner(request).plan(), condition, null, queryId);
  }

  /** An overwrite of some rows, which are looked for at the commit. */
  public static LanceWrite replacing(
      Snapshot scanned,
      WriteRequest request,
      Optional<RowCondition> condition,
      ReplacedRows replaced) {
    return new LanceWrite(
        request,
        WritePlanner.withoutNewColumns(request, scanned.version().layout()),
        condition,
        new Basis(scanned, replaced, false),
        "");
  }

  /** For a write that creates its table: the rows to replace if another job has been first. */
  public LanceWrite orReplacing(Function<Snapshot, ReplacedRows> rows) {
    ifCreated = rows;
    return this;
  }

  /** Commits a table without rows. */
  public static void writeEmpty(WriteRequest request) {
    of(request, Optional.empty(), "").commit(new WriterCommitMessage[0]);
  }

  public boolean isPlainAppendTo(TableHandle table) {
    return request.mode() == WriteMode.APPEND && basis == null && request.table().equals(table);
  }

  /** This append, for a statement that has read a version of its table. */
  public LanceWrite afterReading(Snapshot scanned, boolean isMerge) {
    return new LanceWrite(request, plan, condition, new Basis(scanned, null, isMerge), "");
  }

  @Override
  public BatchWrite toBatch() {
    return this;
  }

  @Override
  public StreamingWrite toStreaming() {
    if (condition.isPresent() || id.isPresent() || request.isDynamic()) {
      throw new UsageException(
          "A stream has no option %s. Use it in foreachBatch."
              .formatted(
                  condition.isPresent()
                      ? LanceOptions.REPLACE_WHERE
                      : id.isPresent() ? LanceOptions.TXN_APP_ID : LanceOptions.OVERWRITE_MODE));
    }
    return this;
  }

  @Override
  public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return condition.map(check -> check.enforcedOn(plan.writers())).orElse(plan.writers());
  }

  @Override
  public StreamingDataWriterFactory createStreamingWriterFactory(PhysicalWriteInfo info) {
    job = new JobCommit(request.table());
    return plan.writers();
  }

  /** Each attempt writes files of its own, so that a second one needs no permission. */
  @Override
  public boolean useCommitCoordinator() {
    return false;
  }

  @Override
  public void commit(WriterCommitMessage[] tasks) {
    commit(TaskCommit.of(tasks), change -> id.map(once -> once.of(change)).orElse(change));
  }

  @Override
  public void commit(long epoch, WriterCommitMessage[] tasks) {
    commit(TaskCommit.of(tasks), change -> new StreamBatch(change, queryId, epoch));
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
        .formatted(
            request.table(),
            basis == null
                ? request.mode()
                : "after reading version " + basis.table.version().number());
  }

  private void commit(TaskCommit all, UnaryOperator<Change> once) {
    FileSpec files = plan.writers().files();
    // Delta's names.
    Map<String, Long> metrics =
        new HashMap<>(
            Map.of(
                "numOutputRows",
                all.written.rows(),
                "numFiles",
                (long) all.written.fragmentCount(),
                "numOutputBytes",
                all.written.bytes()));
    if (basis == null) {
      Change change = plan.change().apply(files, all.written);
      Function<Snapshot, ReplacedRows> rows = ifCreated;
      job.commit(
          once.apply(
              rows == null
                  ? change
                  : new CreateOrChange(
                      change,
                      table ->
                          new RowDelta(
                              table.version(),
                              rows.apply(table).findIn(table, all.partitions()),
                              Optional.of(files),
                              all.written,
                              /* exclusive= */ true))),
          metrics);
      return;
    }
    ReplacedRows replaced = basis.replaced;
    DeletedRows deleted =
        replaced == null ? new DeletedRows() : replaced.findIn(basis.table, all.partitions());
    metrics.putAll(
        basis.isMerge
            ? RowDeltaWrite.mergeMetrics(all.written.rows(), 0, 0)
            : replaced == null ? Map.of() : Map.of("numDeletedRows", deleted.count()));
    // Jobs that replace different partitions leave each other alone.
    boolean partitioned = !Partitioning.of(basis.table.fields()).isEmpty();
    job.commit(
        once.apply(
            new RowDelta(
                basis.table.version(),
                deleted,
                Optional.of(files),
                all.written,
                /* exclusive= */ true,
                added ->
                    replaced == null
                        || !partitioned
                        || !added.columns().equals(basis.table.columns())
                        || replaced.findIn(added, all.partitions()).count() > 0)),
        metrics);
  }
}
