package io.tensorlane.lance.workaround;

import io.tensorlane.lance.LanceException;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.snapshot.Fingerprint;
import io.tensorlane.lance.snapshot.OperationKind;
import java.util.Map;
import java.util.Set;
import org.lance.Transaction;

/**
 * Finds what made a version. The SDK aborts the process on reading a transaction that it has no
 * class for, such as a clone's. None of those changes the fragments of the version before, so it is
 * asked only when they differ.
 */
public final class TransactionReads {
  /** The SDK fails on this constructor, for a compaction that has rewritten an index. */
  private static final String REWRITTEN_INDEX = "(Ljava/util/UUID;Ljava/util/UUID;";

  private TransactionReads() {}

  /** The fingerprints are those of the version before, and of this one. */
  public static OperationKind operationOf(OpenVersion version, Fingerprint old, Fingerprint now) {
    if (old.fragments().equals(now.fragments())) {
      return !old.schema().equals(now.schema())
          ? OperationKind.ALTER
          : !old.indexes().equals(now.indexes()) ? OperationKind.INDEX : OperationKind.METADATA;
    }
    try (Transaction transaction = version.dataset().readTransaction().orElse(null)) {
      return OperationKind.of(
          transaction == null ? "" : transaction.operation().name(),
          !old.fragmentCount().equals(now.fragmentCount()));
    } catch (Exception e) {
      if (String.valueOf(e.getMessage()).contains(REWRITTEN_INDEX)) {
        return OperationKind.OPTIMIZE;
      }
      throw LanceException.of(
          "read what made version %d of".formatted(version.number()), version.table(), e);
    }
  }

  /** Those of a version that has changed rows. */
  public static Map<String, String> propertiesOf(
      OpenVersion latest, long number, OperationKind kind) {
    if (!Set.of(
            OperationKind.APPEND,
            OperationKind.OVERWRITE,
            OperationKind.DELETE,
            OperationKind.UPDATE)
        .contains(kind)) {
      return Map.of();
    }
    return latest
        .at(
            number,
            version -> {
              try (Transaction transaction = version.dataset().readTransaction().orElseThrow()) {
                return transaction.transactionProperties().orElse(Map.of());
              }
            })
        .orElse(Map.of());
  }
}
