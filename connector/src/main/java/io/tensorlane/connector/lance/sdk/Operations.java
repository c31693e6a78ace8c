package io.tensorlane.connector.lance.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tensorlane.connector.lance.store.TableLocation;
import java.util.Collection;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.Transaction;

/**
 * Finds what made a version. The SDK aborts the process on reading a transaction that it has no
 * class for, such as a clone's. None of those changes the fragments of the version before, so it is
 * asked only when they differ.
 */
final class Operations {
  private static final int FRAGMENT_COUNT = 0;
  private static final int FRAGMENTS = 1;
  private static final int SCHEMA = 2;
  private static final int INDEXES = 3;

  /** The SDK fails on this constructor, for a compaction that has rewritten an index. */
  private static final String REWRITTEN_INDEX = "(Ljava/util/UUID;Ljava/util/UUID;";

  private Operations() {}

  /** A short text that tells which parts of two versions differ. Checkpoints hold it. */
  static String fingerprint(TableLocation table, Dataset version) {
    Collection<FragmentMetadata> fragments = Fragments.of(table, version).values();
    try {
      Schema schema = CData.schemaOf(version);
      return String.join(
          ".",
          Integer.toString(fragments.size()),
          digest(fragments.stream().map(Fragments::describe)),
          digest(
              Stream.of(
                  schema.getFields(),
                  TableMetadata.properties(schema),
                  schema.getFields().stream()
                      .map(field -> new TreeMap<>(field.getMetadata()))
                      .toList())),
          digest(version.getIndexes().stream().map(index -> index.uuid().toString()).sorted()));
    } catch (Exception e) {
      throw LanceException.of("read", table, e);
    }
  }

  static OperationKind between(TableLocation table, String before, Dataset version, String after) {
    String[] old = before.split("\\.", -1);
    String[] now = after.split("\\.", -1);
    if (old[FRAGMENTS].equals(now[FRAGMENTS])) {
      return !old[SCHEMA].equals(now[SCHEMA])
          ? OperationKind.ALTER
          : !old[INDEXES].equals(now[INDEXES]) ? OperationKind.INDEX : OperationKind.METADATA;
    }
    try (Transaction transaction = version.readTransaction().orElse(null)) {
      return switch (transaction == null ? "" : transaction.operation().name()) {
        case "Append" -> OperationKind.APPEND;
        case "Merge" ->
            old[FRAGMENT_COUNT].equals(now[FRAGMENT_COUNT])
                ? OperationKind.ALTER
                : OperationKind.APPEND;
        case "Project" -> OperationKind.ALTER;
        case "Overwrite" -> OperationKind.OVERWRITE;
        case "Delete" -> OperationKind.DELETE;
        case "Update", "DataReplacement" -> OperationKind.UPDATE;
        case "Restore" -> OperationKind.RESTORE;
        case "Rewrite" -> OperationKind.OPTIMIZE;
        default -> OperationKind.UNKNOWN;
      };
    } catch (Exception e) {
      if (String.valueOf(e.getMessage()).contains(REWRITTEN_INDEX)) {
        return OperationKind.OPTIMIZE;
      }
      throw LanceException.of(
          "read what made version %d of".formatted(version.version()), table, e);
    }
  }

  /**
   * The earliest version that the table has gone back to since the given one. Empty if no restore
   * shows.
   */
  static OptionalLong oldestRestoredSince(TableLocation table, Dataset latest, long since) {
    OptionalLong oldest = OptionalLong.empty();
    String sought = null;
    String later = null;
    for (long number = latest.version();
        number > 0 && (number >= since || sought != null);
        number--) {
      try (Dataset version = Datasets.checkOut(table, latest, number).orElse(null)) {
        String own = version == null ? null : fingerprint(table, version);
        if (sought == null && own != null && later != null) {
          try (Dataset next = latest.checkoutVersion(number + 1)) {
            sought = between(table, own, next, later) == OperationKind.RESTORE ? later : null;
          }
        } else if (own != null && own.equals(sought)) {
          oldest = OptionalLong.of(number);
          sought = null;
        }
        later = own;
      }
    }
    if (sought != null) {
      throw new LanceException(
          "%s was restored to a version that has been vacuumed since, so nothing shows which of the stream's batches it holds. Start the stream with a new checkpoint."
              .formatted(table));
    }
    return oldest;
  }

  private static String digest(Stream<?> parts) {
    String text = parts.map(Object::toString).collect(Collectors.joining("\n"));
    return Long.toHexString(UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getLeastSignificantBits());
  }
}
