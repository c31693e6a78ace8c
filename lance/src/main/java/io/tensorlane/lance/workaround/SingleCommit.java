package io.tensorlane.lance.workaround;

import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.datafile.FormatVersion;
import io.tensorlane.lance.jni.ArrowMemory;
import io.tensorlane.lance.storage.TableLocation;
import java.util.Optional;
import java.util.regex.Pattern;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.Transaction;
import org.lance.operation.Operation;

/**
 * Makes exactly one attempt at a commit, and nothing else. By itself the SDK applies a change twice
 * if a store takes the manifest and then reports a failure, lets a create replace a table, and
 * removes old versions without the guards of a vacuum if the table's settings say so.
 */
public final class SingleCommit {
  /**
   * The read version of a create. Lance ignores it if there is no table, and otherwise fails
   * because there is no such version.
   */
  private static final long NO_SUCH_VERSION = Long.MAX_VALUE;

  private static final Pattern COLLISION =
      Pattern.compile("Dataset already exists|Failed to commit the transaction after");

  /** A merge is checked against the latest fragments before the check for conflicts. */
  private static final Pattern STALE = Pattern.compile("commit conflict|Merge operation");

  private SingleCommit() {}

  /**
   * Lance checks it against what was committed after the read version, which is 0 for a create.
   * Gives the new version.
   */
  public static long run(
      TableHandle table, long readVersion, Operation operation, Optional<FormatVersion> format) {
    TableLocation.Address address = table.location().address();
    CommitBuilder commit =
        new CommitBuilder(address.uri(), ArrowMemory.root()).writeParams(address.storageOptions());
    format.ifPresent(version -> commit.storageFormat(version.inCommits()));
    DictionaryExport.prepare(operation);
    try (Transaction transaction =
        new Transaction(readVersion == 0 ? NO_SUCH_VERSION : readVersion, operation)) {
      // This counts attempts, and 0 would mean the default of 20.
      try (Dataset committed = commit.skipAutoCleanup(true).maxRetries(1).execute(transaction)) {
        return committed.version();
      }
    }
  }

  /** Whether the SDK says that a manifest's name was taken, which is also how it reports a 409. */
  public static boolean isCollision(Throwable failure) {
    return COLLISION.matcher(String.valueOf(failure.getMessage())).find();
  }

  /** Whether the SDK says that the operation does not fit a later version. */
  public static boolean isRefusedAsStale(Throwable failure) {
    return STALE.matcher(String.valueOf(failure.getMessage())).find();
  }
}
