package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.LocalLocation;
import io.tensorlane.connector.lance.store.TableLocation;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.Transaction;

/**
 * Commits a change. It owns the retries, because the SDK's would apply a change twice when a store
 * takes the manifest and then reports a failure.
 */
final class CommitLoop {
  /** Each lost attempt means that another job has committed. */
  private static final int MAX_ATTEMPTS = 100;

  private static final int MAX_PAUSE_MILLIS = 1000;

  private final TableLocation table;
  private final Consumer<Transaction> store;
  private boolean mayHaveLanded;

  CommitLoop(TableLocation table) {
    this(table, transaction -> toLance(table, Optional.empty(), transaction));
  }

  /** The store makes one attempt. */
  CommitLoop(TableLocation table, Consumer<Transaction> store) {
    this.table = table;
    this.store = store;
  }

  void run(Change change) {
    table.requireWritable();
    SearchDistances.keepThrough(table, change, this::commit);
    CommitListeners.committed(table);
  }

  private void commit(Change change) {
    Exception failure = null;
    long tried = 0;
    for (int attempt = 0; ; attempt++) {
      try (Dataset latest = Datasets.openLatest(table).orElse(null)) {
        long version = latest == null ? 0 : latest.version();
        if (failure != null) {
          if (latest != null && hasLanded(change, latest, tried)) {
            return;
          }
          // Only a local write that has failed is known never to arrive.
          mayHaveLanded = !(table instanceof LocalLocation);
          // S3 may refuse a free name with 409 while another write of it is under way.
          if ((version == tried && !LanceException.isCollision(failure))
              || attempt == MAX_ATTEMPTS) {
            throw LanceException.of("commit to", table, failure);
          }
        }
        if (latest != null) {
          WriterFeatures.requireKnown(table, latest);
        }
        tried = version;
        failure = attempt(change.plan(latest));
        if (failure == null) {
          return;
        }
      }
      pause(attempt);
    }
  }

  /** Removes the files of a change that has failed, unless a version may hold them. */
  void abandon(WrittenFragments written) {
    if (!mayHaveLanded) {
      written.discard(table);
    }
  }

  /** The format is needed for a transaction that replaces the table. */
  static void toLance(
      TableLocation table, Optional<FormatVersion> format, Transaction transaction) {
    TableLocation.Address address = table.address();
    CommitBuilder commit =
        new CommitBuilder(address.uri(), ArrowMemory.root()).writeParams(address.storageOptions());
    format.ifPresent(version -> commit.storageFormat(version.inCommits()));
    // A table's own cleanup settings would remove versions without the guards of a vacuum.
    commit.skipAutoCleanup(true);
    // This counts attempts, and 0 would mean the default of 20.
    commit.maxRetries(1).execute(transaction).close();
  }

  /** Gives the failure, if there is one. */
  private @Nullable Exception attempt(Optional<Transaction> planned) {
    try (Transaction transaction = planned.orElse(null)) {
      if (transaction != null) {
        mayHaveLanded = true;
        store.accept(transaction);
      }
      return null;
    } catch (Exception e) {
      return e;
    }
  }

  /** Looks in each version after the tried one, since a later job may have undone the change. */
  private boolean hasLanded(Change change, Dataset latest, long tried) {
    for (long number = tried + 1; number <= latest.version(); number++) {
      try (Dataset version =
          Datasets.checkOut(table, latest, number).orElseThrow(this::unknownOutcome)) {
        if (Snapshot.canListFragments(version) && change.isIn(version)) {
          return true;
        }
      }
    }
    return false;
  }

  private void pause(int attempt) {
    try {
      Thread.sleep(
          ThreadLocalRandom.current().nextInt(Math.min(MAX_PAUSE_MILLIS, 10 * (attempt + 1))));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("The commit to " + table + " was interrupted", e);
    }
  }

  private LanceException unknownOutcome() {
    return new LanceException(
        "A commit to %s reported a failure, and the versions that would show whether it landed were cleaned up. Check the table before writing again."
            .formatted(table));
  }
}
