package io.tensorlane.lance;

import io.tensorlane.api.CommitConflictException;
import io.tensorlane.lance.snapshot.TableLayout;
import java.io.Serializable;
import java.time.Instant;

/** One state of a table. The time tells it from a later table at the same path. */
public record TableVersion(TableHandle table, long number, Instant committedAt)
    implements Serializable {
  /** Throws if this very version is gone. */
  public OpenVersion open() {
    return table.open(this, /* lasting= */ false);
  }

  /** At an address that the manifest of a new branch may record. */
  public OpenVersion openToBranch() {
    return table.open(this, /* lasting= */ true);
  }

  public TableLayout layout() {
    try (OpenVersion version = open()) {
      return TableLayout.of(version);
    }
  }

  public LanceException gone() {
    return new LanceException(
        "The Lance table %s no longer exists: the table was dropped or replaced, or that version was cleaned up, since it was loaded. Load it again."
            .formatted(this));
  }

  /** For a change that rests on this version. It is told what another job has done since. */
  public CommitConflictException conflict(String otherChange) {
    return new CommitConflictException(
        "Conflict: since this job read %s, another has %s. Nothing was changed. Run it again."
            .formatted(this, otherChange));
  }

  @Override
  public String toString() {
    return table + " at version " + number;
  }
}
