package io.tensorlane.connector.lance.write;

import io.tensorlane.lance.commit.DeletedRows;
import io.tensorlane.lance.partition.Partition;
import io.tensorlane.lance.write.WrittenFragments;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/** What one task of a write has done, or all together. Not a record, which Kryo would refuse. */
final class TaskCommit implements WriterCommitMessage {
  private static final long serialVersionUID = 1L;

  final WrittenFragments written;
  final DeletedRows deleted;

  /** The written rows that take the place of deleted ones. */
  final long updatedRows;

  /** The parts of each partition that got rows. */
  private final ArrayList<String[]> partitions = new ArrayList<>();

  TaskCommit(
      WrittenFragments written, DeletedRows deleted, long updatedRows, Set<Partition> partitions) {
    this.written = written;
    this.deleted = deleted;
    this.updatedRows = updatedRows;
    partitions.forEach(partition -> this.partitions.add(partition.parts().toArray(String[]::new)));
  }

  Set<Partition> partitions() {
    return partitions.stream().map(Partition::of).collect(Collectors.toSet());
  }

  /** Spark gives null for a task that did not finish. */
  static TaskCommit of(@Nullable WriterCommitMessage[] tasks) {
    List<TaskCommit> all =
        Arrays.stream(tasks).filter(Objects::nonNull).map(TaskCommit.class::cast).toList();
    DeletedRows deleted = new DeletedRows();
    all.forEach(task -> deleted.addAll(task.deleted));
    return new TaskCommit(
        WrittenFragments.of(all.stream().map(task -> task.written)),
        deleted,
        all.stream().mapToLong(task -> task.updatedRows).sum(),
        all.stream().flatMap(task -> task.partitions().stream()).collect(Collectors.toSet()));
  }
}
