package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.sdk.Commit;
import io.tensorlane.connector.lance.sdk.Epoch;
import io.tensorlane.connector.lance.sdk.WrittenFragments;
import java.util.Optional;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;

/** A stream's batch. Spark runs it again after a failure, and the table then declines it. */
record EpochWrite(String queryId, Commit commit, LanceWriterFactory writers)
    implements StreamingWrite {
  @Override
  public StreamingDataWriterFactory createStreamingWriterFactory(PhysicalWriteInfo info) {
    return writers;
  }

  @Override
  public boolean useCommitCoordinator() {
    return false;
  }

  @Override
  public void commit(long epoch, WriterCommitMessage[] tasks) {
    WrittenFragments written = WrittenFragments.of(tasks);
    if (!commit.run(written, Optional.of(new Epoch(queryId, epoch)))) {
      written.discard(writers.files().table());
    }
  }

  @Override
  public void abort(long epoch, WriterCommitMessage[] tasks) {
    commit.abandon(WrittenFragments.of(tasks));
  }

  @Override
  public String toString() {
    return "LanceStreamingWrite(%s)".formatted(writers.files().table());
  }
}
