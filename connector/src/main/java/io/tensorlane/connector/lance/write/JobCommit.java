package io.tensorlane.connector.lance.write;

import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.commit.Change;
import java.util.Map;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** The end of a write. Once the table has the change, only it can tell whether the files may go. */
final class JobCommit {
  private final TableHandle table;
  private boolean handedOver;

  JobCommit(TableHandle table) {
    this.table = table;
  }

  void commit(Change change, Map<String, Long> metrics) {
    handedOver = true;
    table.commit(change, metrics);
  }

  void abort(WriterCommitMessage[] tasks) {
    if (!handedOver) {
      TaskCommit.of(tasks).written.discard(table);
    }
  }
}
