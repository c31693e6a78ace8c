package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.sdk.DeletedRows;
import io.tensorlane.connector.lance.sdk.WrittenFragments;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/** What one task of a DELETE, UPDATE or MERGE has done. Not a record, which Kryo would refuse. */
final class RowChanges implements WriterCommitMessage {
  private static final long serialVersionUID = 1L;

  final DeletedRows deleted;
  final WrittenFragments written;

  /** Whether some of the written rows replace none. */
  final boolean inserted;

  RowChanges(DeletedRows deleted, WrittenFragments written, boolean inserted) {
    this.deleted = deleted;
    this.written = written;
    this.inserted = inserted;
  }

  /** Spark gives null for a task that did not finish. */
  static RowChanges of(@Nullable WriterCommitMessage[] tasks) {
    List<RowChanges> all =
        Arrays.stream(tasks).filter(Objects::nonNull).map(RowChanges.class::cast).toList();
    DeletedRows deleted = new DeletedRows();
    all.forEach(task -> deleted.addAll(task.deleted));
    return new RowChanges(
        deleted,
        WrittenFragments.of(
            all.stream().map(task -> task.written).toArray(WrittenFragments[]::new)),
        all.stream().anyMatch(task -> task.inserted));
  }
}
