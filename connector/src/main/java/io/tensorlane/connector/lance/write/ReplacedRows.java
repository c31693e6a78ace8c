package io.tensorlane.connector.lance.write;

import io.tensorlane.lance.commit.DeletedRows;
import io.tensorlane.lance.partition.Partition;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.Set;

/** The rows that a write replaces. If another job adds any meanwhile, that is a conflict. */
public interface ReplacedRows {
  /**
   * Runs a job on a version, or on a part of one. It is told the partitions that the write has rows
   * for.
   */
  DeletedRows findIn(Snapshot table, Set<Partition> written);
}
