package io.tensorlane.lance.workaround;

import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.datafile.FormatVersion;
import io.tensorlane.lance.jni.ArrowMemory;
import io.tensorlane.lance.snapshot.TableProperties;
import io.tensorlane.lance.storage.TableLocation;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.Transaction;
import org.lance.operation.Merge;
import org.lance.operation.Operation;
import org.lance.operation.Overwrite;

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
      TableHandle table,
      long readVersion,
      Operation operation,
      Optional<FormatVersion> format,
      Map<String, String> properties) {
    TableLocation.Address address = table.address();
    CommitBuilder commit =
        new CommitBuilder(address.uri(), ArrowMemory.root()).writeParams(address.storageOptions());
    format.ifPresent(version -> commit.storageFormat(version.inCommits()));
    Optional.ofNullable(table.entry()).ifPresent(entry -> entry.route(commit));
    if (readVersion == 0
        && operation instanceof Overwrite create
        && TableProperties.wantsStableRowIds(create.schema())) {
      commit.useStableRowIds(true);
    }
    DictionaryExport.prepare(operation);
    try (Transaction transaction =
        new Transaction.Builder()
            .readVersion(readVersion == 0 ? NO_SUCH_VERSION : readVersion)
            .operation(operation)
            .transactionProperties(properties.isEmpty() ? null : properties)
            .build()) {
      // This counts attempts, and 0 would mean the default of 20.
      try (Dataset committed = commit.skipAutoCleanup(true).maxRetries(1).execute(transaction)) {
        return committed.version();
      }
    }
  }

  /** The same operation with another schema, if it has one. */
  public static Operation withSchema(Operation operation, UnaryOperator<Schema> change) {
    if (operation instanceof Overwrite overwrite) {
      return Overwrite.builder()
          .fragments(overwrite.fragments())
          .schema(change.apply(overwrite.schema()))
          .build();
    }
    return operation instanceof Merge merge
        ? Merge.builder().fragments(merge.fragments()).schema(change.apply(merge.schema())).build()
        : operation;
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
