package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.LocalLocation;
import io.tensorlane.connector.lance.store.TableLocation;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.Transaction;

/**
 * Makes written fragments part of a table, in one new version. It owns the retries, because the
 * SDK's would append the rows twice when a store takes the manifest and then reports a failure.
 */
public final class Commit {
  /** Each lost attempt means that another job has committed. */
  private static final int MAX_ATTEMPTS = 100;

  private static final int MAX_PAUSE_MILLIS = 1000;

  /** One attempt to store a transaction. */
  @FunctionalInterface
  interface Store {
    void commit(FileSpec spec, Transaction transaction);
  }

  private final FileSpec spec;
  private final Intent intent;
  private final Store store;
  private boolean mayHaveLanded;

  public Commit(FileSpec spec, Intent intent) {
    this(spec, intent, Commit::toLance);
  }

  Commit(FileSpec spec, Intent intent, Store store) {
    this.spec = spec;
    this.intent = intent;
    this.store = store;
  }

  /** Gives false, having changed nothing, if the intent was to create a table and there is one. */
  public boolean run(WrittenFragments written) throws InterruptedException {
    Transactions transactions = new Transactions(spec, written);
    Exception failure = null;
    long tried = 0;
    for (int attempt = 0; ; attempt++) {
      try (Dataset latest = Datasets.openLatest(spec.table).orElse(null)) {
        long version = latest == null ? 0 : latest.version();
        if (failure != null) {
          if (latest != null && hasLanded(written, latest, tried)) {
            return true;
          }
          // Only a local write that has failed is known never to arrive.
          mayHaveLanded = !(spec.table instanceof LocalLocation);
          if (version == tried || attempt == MAX_ATTEMPTS) {
            throw LanceException.of("commit to", spec.table, failure);
          }
        }
        if (latest != null && intent instanceof Intent.Create) {
          return false;
        }
        requireFiles(written);
        tried = version;
        failure = attempt(plan(transactions, latest));
        if (failure == null) {
          return true;
        }
      }
      Thread.sleep(
          ThreadLocalRandom.current().nextInt(Math.min(MAX_PAUSE_MILLIS, 10 * (attempt + 1))));
    }
  }

  /** Removes the files of a write that has failed, unless a version may hold them. */
  public void abandon(WrittenFragments written) {
    if (!mayHaveLanded) {
      written.discard(spec.table);
    }
  }

  static void toLance(FileSpec spec, Transaction transaction) {
    TableLocation.Address address = spec.table.address();
    new CommitBuilder(address.uri(), ArrowMemory.root())
        .writeParams(address.storageOptions())
        .storageFormat(spec.format.inCommits())

        // This counts attempts, and 0 would mean the default of 20.
        .maxRetries(1)
        .execute(transaction)
        .close();
  }

  private Optional<Transaction> plan(Transactions transactions, @Nullable Dataset latest) {
    if (!(intent instanceof Intent.Append append)) {
      return Optional.of(
          latest == null ? transactions.create() : transactions.replace(latest.version()));
    } else if (latest != null) {
      return transactions.append(latest, append.newColumns());
    } else if (append.existed()) {
      throw dropped();
    }
    return Optional.of(transactions.create());
  }

  /** Gives the failure, if there is one. */
  private @Nullable Exception attempt(Optional<Transaction> planned) {
    try (Transaction transaction = planned.orElse(null)) {
      if (transaction != null) {
        mayHaveLanded = true;
        store.commit(spec, transaction);
      }
      return null;
    } catch (Exception e) {
      return e;
    }
  }

  /**
   * Looks in each version after the tried one, since a later job may have compacted the files away.
   */
  private boolean hasLanded(WrittenFragments written, Dataset latest, long tried) {
    if (written.files().isEmpty()) {
      return false;
    }
    String ours = written.files().get(0).getPath();
    for (long number = tried + 1; number <= latest.version(); number++) {
      try (Dataset version =
          Datasets.checkOut(spec.table, latest, number).orElseThrow(this::unknownOutcome)) {
        if (Snapshot.canListFragments(version)
            && version.getFragments().stream()
                .flatMap(fragment -> fragment.metadata().getFiles().stream())
                .anyMatch(file -> file.getPath().equals(ours))) {
          return true;
        }
      }
    }
    return false;
  }

  /** A table that was dropped and made again meanwhile has lost them. */
  private void requireFiles(WrittenFragments written) {
    if (written.files().stream().anyMatch(file -> TableFiles.isKnownMissing(spec.table, file))) {
      throw dropped();
    }
  }

  private LanceException dropped() {
    return new LanceException(
        "The Lance table %s, or a new data file of it, was removed during this write, so nothing was committed. A local path must be the same folder on every machine."
            .formatted(spec.table));
  }

  private LanceException unknownOutcome() {
    return new LanceException(
        "A commit to %s reported a failure, and the versions that would show whether it landed were cleaned up. Check the table before writing again."
            .formatted(spec.table));
  }
}
