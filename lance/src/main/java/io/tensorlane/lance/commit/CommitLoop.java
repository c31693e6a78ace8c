package io.tensorlane.lance.commit;

import static java.util.Objects.requireNonNull;

import io.tensorlane.api.CommitConflictException;
import io.tensorlane.lance.LanceException;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.StoredNames;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.index.SearchDistances;
import io.tensorlane.lance.snapshot.TableLayout;
import io.tensorlane.lance.snapshot.VersionLog;
import io.tensorlane.lance.storage.LocalLocation;
import io.tensorlane.lance.workaround.BranchBases;
import io.tensorlane.lance.workaround.SingleCommit;
import io.tensorlane.lance.workaround.WriterFeatures;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.lance.operation.Merge;
import org.lance.operation.Operation;

/**
 * Commits a change. Before each attempt the change checks itself against the latest version, and
 * after a failed one it looks for itself in the table.
 */
public final class CommitLoop {
  private static final int MAX_PAUSE_MILLIS = 1000;
  private static final List<Consumer<TableHandle>> LISTENERS = new CopyOnWriteArrayList<>();

  private final TableHandle table;
  private final Consumer<Runnable> store;
  private final Map<String, String> properties = new HashMap<>();
  private boolean mayHaveLanded;
  private boolean hasStandIn;

  public CommitLoop(TableHandle table) {
    this(table, Runnable::run);
  }

  /** The store is given each attempt to make. */
  CommitLoop(TableHandle table, Consumer<Runnable> store) {
    this.table = table;
    this.store = store;
  }

  /**
   * It is told of each table that this JVM changes, on the committing thread, and must not throw.
   */
  public static void addListener(Consumer<TableHandle> listener) {
    LISTENERS.add(listener);
  }

  public void run(Change change) {
    run(change, Map.of());
  }

  /** The new version records the metrics. */
  public void run(Change change, Map<String, Long> metrics) {
    metrics.forEach((name, value) -> properties.put(VersionLog.METRIC + name, value.toString()));
    try {
      table.location().requireWritable();
      commit(change);
    } finally {
      if (!mayHaveLanded) {
        change.written().discard(table);
      }
    }
    if (hasStandIn) {
      table.commit(new Alter(TableLayout::schema));
    }
    change.finish(table);
    LISTENERS.forEach(listener -> listener.accept(table));
  }

  private void commit(Change change) {
    Exception failure = null;
    long tried = 0;
    for (int attempt = 0; ; attempt++) {
      try (OpenVersion latest = table.openIfExists().orElse(null)) {
        long number = latest == null ? 0 : latest.number();
        if (failure != null) {
          if (latest != null && hasLanded(change, latest, tried)) {
            return;
          }
          // Only a local write that has failed is known never to arrive.
          mayHaveLanded = !(table.location() instanceof LocalLocation);
          requireWorthRetrying(failure, number > tried, attempt < change.maxAttempts());
        }
        Operation operation = plan(change, latest).orElse(null);
        if (operation == null) {
          mayHaveLanded = false;
          return;
        } else if (latest != null && RecordDistances.mustPrecede(operation, latest)) {
          table.commit(new RecordDistances(SearchDistances::of));
          continue;
        }
        tried = number;
        mayHaveLanded = true;
        try {
          store.accept(() -> attempt(operation, latest, change));
          return;
        } catch (Exception e) {
          failure = e;
        }
      }
      pause(attempt);
    }
  }

  private Optional<Operation> plan(Change change, @Nullable OpenVersion latest) {
    if (latest != null) {
      WriterFeatures.requireKnown(latest);
    } else if (!table.isMain()) {
      throw table.absent();
    }
    change.written().requireFiles(table);
    return latest == null ? change.create(table) : change.plan(latest);
  }

  private void attempt(Operation operation, @Nullable OpenVersion latest, Change change) {
    if (operation instanceof SdkCommit own) {
      BranchBases.sparingInAutoCleanup(requireNonNull(latest), own.call());
    } else {
      List<Field> before =
          operation instanceof Merge ? requireNonNull(latest).schema().getFields() : List.of();
      Operation stored =
          SingleCommit.withSchema(operation, schema -> StoredNames.stored(schema, before));
      hasStandIn =
          stored instanceof Merge merge
              && StoredNames.anyTemporary(StoredNames.shown(merge.schema()));
      change.committedAs(
          SingleCommit.run(
              table, latest == null ? 0 : latest.number(), stored, change.format(), properties));
    }
  }

  private void requireWorthRetrying(Exception failure, boolean overtaken, boolean attemptsLeft) {
    // S3 may refuse a free name with 409 while another write of it is under way.
    boolean collided = SingleCommit.isCollision(failure);
    if (attemptsLeft && (overtaken || collided)) {
      return;
    } else if (overtaken && (collided || SingleCommit.isRefusedAsStale(failure))) {
      throw new CommitConflictException(
          "Conflict: other jobs kept committing to %s first. Nothing was changed. Run it again."
              .formatted(table));
    }
    throw failure instanceof LanceException explained
        ? explained
        : LanceException.of("commit to", table, failure);
  }

  /** Looks in each version after the tried one, since a later job may have undone the change. */
  private boolean hasLanded(Change change, OpenVersion latest, long tried) {
    return LongStream.rangeClosed(tried + 1, latest.number())
        .anyMatch(
            number ->
                latest
                    .at(number, version -> version.listsFragments() && change.isIn(version))
                    .orElseThrow(this::unknownOutcome));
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
