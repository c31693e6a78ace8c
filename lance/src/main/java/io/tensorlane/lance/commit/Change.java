package io.tensorlane.lance.commit;

import io.tensorlane.lance.LanceException;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.datafile.FormatVersion;
import io.tensorlane.lance.write.WrittenFragments;
import java.util.Optional;
import org.lance.operation.Operation;

/**
 * One new version of a table, which the {@link CommitLoop} plans anew for each attempt. Lance
 * checks little of an operation, so a plan must.
 */
public interface Change {
  /** Empty if there is nothing to do. Throws if the change does not fit this version. */
  Optional<Operation> plan(OpenVersion latest);

  /** The plan for when there is no table. */
  default Optional<Operation> create(TableHandle table) {
    throw LanceException.dropped(table);
  }

  /** Whether a version holds what was planned last. */
  default boolean isIn(OpenVersion version) {
    return written().isIn(version);
  }

  /** Its new files, which the loop removes if they are not committed. */
  default WrittenFragments written() {
    return WrittenFragments.NONE;
  }

  /** The format of its files, if it may create or replace the table. */
  default Optional<FormatVersion> format() {
    return Optional.empty();
  }

  /** Each lost attempt means that another job has committed. */
  default int maxAttempts() {
    return 100;
  }

  /** Is told the new version, if an attempt with an operation of Lance's reports success. */
  default void committedAs(long number) {}

  /** Runs once the change is in the table, or has turned out to be needless. */
  default void finish(TableHandle table) {}
}
