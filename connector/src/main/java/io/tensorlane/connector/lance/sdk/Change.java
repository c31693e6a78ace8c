package io.tensorlane.connector.lance.sdk;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.Transaction;
import org.lance.operation.Operation;

/** One new version of a table, which is planned anew for each attempt to commit it. */
interface Change {
  /**
   * Empty if there is nothing to do. Throws if the change does not fit the latest version, which is
   * null if there is no table.
   */
  Optional<Transaction> plan(@Nullable Dataset latest);

  /** Whether a version holds what was planned last. */
  boolean isIn(Dataset version);

  /** Lance checks it against whatever was committed after the read version. */
  static Transaction of(long readVersion, Operation operation) {
    return new Transaction.Builder().readVersion(readVersion).operation(operation).build();
  }
}
