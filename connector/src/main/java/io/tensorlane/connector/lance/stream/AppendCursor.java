package io.tensorlane.connector.lance.stream;

import static java.util.Objects.requireNonNull;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.sdk.FragmentSize;
import io.tensorlane.connector.lance.sdk.OperationKind;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.sdk.VersionLog;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.UsageException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Steps from a position through the fragments that later versions appended. */
final class AppendCursor {
  private final VersionLog log;
  private final TableLocation table;
  private final boolean skipsChanges;
  private Position position;
  private VersionLog.@Nullable Entry entry;
  private Deque<FragmentSize> pending = new ArrayDeque<>();

  AppendCursor(VersionLog log, TableLocation table, Position start, boolean skipsChanges) {
    this.log = log;
    this.table = table;
    this.skipsChanges = skipsChanges;
    this.position = start;
    if (start.version() > log.latest()
        || log.committedAt(start.version())
            .filter(time -> !time.toString().equals(start.committedAt()))
            .isPresent()) {
      throw new UsageException(
          "The Lance table %s is not the one that this stream has read: it was dropped and made again. Start with a new checkpoint."
              .formatted(table));
    } else if (!start.complete()) {
      enter(load(start.version(), Optional.empty()), start.fragment());
    }
  }

  /** Where a new query starts. */
  static Position origin(VersionLog log, TableLocation table, Optional<String> startingVersion) {
    boolean onlyNew = startingVersion.isPresent() && !startingVersion.get().equals("1");
    long number =
        startingVersion
            .filter(text -> !text.equals(StreamSettings.LATEST))
            .map(text -> Math.max(1, Long.parseLong(text) - 1))
            .orElse(log.latest());
    VersionLog.Entry entry =
        log.at(number, Optional.empty())
            .orElseThrow(
                () ->
                    new UsageException(
                        "The stream cannot start at version %s of %s: that needs version %d, which does not exist or was vacuumed. The latest is %d."
                            .formatted(startingVersion.orElse(""), table, number, log.latest())));
    return onlyNew ? Position.endOf(entry) : Position.in(entry, Position.NO_FRAGMENT);
  }

  Position position() {
    return position;
  }

  /** The version of the fragment that was peeked at last. */
  Snapshot snapshot() {
    return requireNonNull(entry).snapshot();
  }

  /**
   * The next fragment, in a version up to the given one. At a version that changed rows it throws,
   * unless the caller has rows to deliver first.
   */
  Optional<FragmentSize> peek(long lastVersion, boolean hasRows) {
    while (pending.isEmpty() && position.version() < lastVersion) {
      VersionLog.Entry next = load(position.version() + 1, Optional.of(position.fingerprint()));
      OperationKind operation = next.operation();
      if (operation == OperationKind.APPEND
          || (position.fragment() == Position.NO_FRAGMENT && operation != OperationKind.RESTORE)) {
        // In a table that was empty, all rows are new.
        enter(next, position.fragment());
      } else if (operation.keepsRows() || skipsChanges) {
        position = Position.endOf(next);
      } else if (hasRows) {
        break;
      } else {
        throw new UsageException(
            "The stream reads only appended rows, and %s changed others (%s). Set the option %s to true to pass over such versions, or start with a new checkpoint."
                .formatted(next.snapshot().version(), operation, LanceOptions.SKIP_CHANGE_COMMITS));
      }
    }
    return Optional.ofNullable(pending.peek());
  }

  void advance() {
    position = Position.in(requireNonNull(entry), pending.remove().id());
  }

  private void enter(VersionLog.Entry version, int afterFragment) {
    entry = version;
    pending =
        version.snapshot().fragments().orElseThrow().stream()
            .filter(fragment -> fragment.id() > afterFragment)
            .sorted(Comparator.comparingInt(FragmentSize::id))
            .collect(Collectors.toCollection(ArrayDeque::new));
    position = pending.isEmpty() ? Position.endOf(version) : Position.in(version, afterFragment);
  }

  private VersionLog.Entry load(long number, Optional<String> before) {
    return log.at(number, before)
        .orElseThrow(
            () ->
                new UsageException(
                    "Version %d of %s was vacuumed before the stream had read it. Start with a new checkpoint, and keep versions for longer than the stream may lag."
                        .formatted(number, table)));
  }
}
