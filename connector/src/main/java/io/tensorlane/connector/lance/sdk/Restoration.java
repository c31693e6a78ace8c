package io.tensorlane.connector.lance.sdk;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.Transaction;
import org.lance.operation.Restore;

/** Makes an earlier version the latest again, as a new version. */
public final class Restoration implements Change {
  private final TableVersion wanted;
  private final String fingerprint;

  private Restoration(TableVersion wanted) {
    this.wanted = wanted;
    try (Dataset version = Datasets.open(wanted)) {
      WriterFeatures.requireKnown(wanted.location(), version);
      fingerprint = Operations.fingerprint(wanted.location(), version);
    }
  }

  public static void run(TableVersion wanted) {
    new CommitLoop(wanted.location()).run(new Restoration(wanted));
  }

  @Override
  public Optional<Transaction> plan(@Nullable Dataset latest) {
    if (latest == null) {
      throw TableFiles.noTable(wanted.location());
    }
    return latest.version() == wanted.number()
        ? Optional.empty()
        : Optional.of(
            Change.of(latest.version(), Restore.builder().version(wanted.number()).build()));
  }

  @Override
  public boolean isIn(Dataset version) {
    return Operations.fingerprint(wanted.location(), version).equals(fingerprint);
  }
}
