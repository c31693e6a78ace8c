package io.tensorlane.connector.lance.stream;

import static java.util.Objects.requireNonNull;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.snapshot.Fingerprint;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.snapshot.History;
import io.tensorlane.lance.snapshot.OperationKind;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Steps from a position through the fragments that later versions appended. */
final class AppendCursor {
  private final History history;
  private final TableHandle table;
  private final boolean skipsChanges;
  private Position position;
  private History.@Nullable Entry entry;
  private Deque<FragmentSize> pending = new ArrayDeque<>();

  AppendCursor(History history, Position start, boolean skipsChanges) {
    this.history = history;
    this.table = history.latest().table();
    this.skipsChanges = skipsChanges;
    this.position = start;
    if (start.version() > history.latest().number()
        || history
            .committedAt(start.version())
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
  static Position origin(History history, Optional<OptionalLong> startingVersion) {
    long latest = history.latest().number();
    long first = startingVersion.orElse(OptionalLong.empty()).orElse(latest + 1);
    long number = Math.max(1, first - 1);
    History.Entry entry =
        history
            .at(number, Optional.empty())
            .orElseThrow(
                () ->
                    new UsageException(
                        "The read cannot start at version %d of %s: that needs version %d, which does not exist or was vacuumed. The latest is %d."
                            .formatted(first, history.latest().table(), number, latest)));
    return startingVersion.isPresent() && first > 1
        ? Position.endOf(entry)
        : Position.in(entry, Position.NO_FRAGMENT);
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
      History.Entry next =
          load(position.version() + 1, Optional.of(Fingerprint.parse(position.fingerprint())));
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
            "This reads only appended rows, and %s changed others (%s). Set the option %s to true to skip such versions, or start after it, in a stream with a new checkpoint."
                .formatted(next.snapshot().version(), operation, LanceOptions.SKIP_CHANGE_COMMITS));
      }
    }
    return Optional.ofNullable(pending.peek());
  }

  void advance() {
    position = Position.in(requireNonNull(entry), pending.remove().id());
  }

  private void enter(History.Entry version, int afterFragment) {
    entry = version;
    pending =
        version.snapshot().fragments().orElseThrow().stream()
            .filter(fragment -> fragment.id() > afterFragment)
            .sorted(Comparator.comparingInt(FragmentSize::id))
            .collect(Collectors.toCollection(ArrayDeque::new));
    position = pending.isEmpty() ? Position.endOf(version) : Position.in(version, afterFragment);
  }

  private History.Entry load(long number, Optional<Fingerprint> before) {
    return history
        .at(number, before)
        .orElseThrow(
            () ->
                new UsageException(
                    "Version %d of %s was vacuumed before it was read. Start later, in a stream with a new checkpoint, and keep versions for longer than a reader may lag."
                        .formatted(number, table)));
  }
}
