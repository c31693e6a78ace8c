package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.UsageException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.lance.Dataset;
import org.lance.Tag;

/** Finds a version's number without listing the versions, which would read every manifest. */
final class Versions {
  private Versions() {}

  static long numberOf(VersionChoice choice, TableLocation table, Dataset latest) {
    if (choice instanceof VersionChoice.Numbered numbered) {
      return numbered.number();
    } else if (choice instanceof VersionChoice.Tagged tagged) {
      return ofTag(tagged.tag(), table, latest);
    }
    return choice instanceof VersionChoice.AsOf asOf
        ? currentAt(asOf.time(), table, latest)
        : latest.version();
  }

  private static long ofTag(String tag, TableLocation table, Dataset latest) {
    Tag found;
    try {
      // Asking for the version gives the error for a name that is absent, but drops the branch.
      latest.tags().getVersion(tag);
      found =
          latest.tags().list().stream()
              .filter(each -> each.getName().equals(tag))
              .findAny()
              .orElseThrow();
    } catch (Exception e) {
      throw LanceException.of("find the tag '%s' of".formatted(tag), table, e);
    }
    if (found.getBranch().isPresent()) {
      throw new UsageException(
          "The tag '%s' of %s is on the branch '%s', and only the main branch can be used."
              .formatted(tag, table, found.getBranch().get()));
    }
    return found.getVersion();
  }

  /** Bisects. A version that was cleaned up counts as early, as the oldest are the ones removed. */
  private static long currentAt(Instant time, TableLocation table, Dataset latest) {
    if (!isAfter(latest, time)) {
      return latest.version();
    }
    long early = 0;
    long late = latest.version();
    boolean earlyExists = false;
    while (late - early > 1) {
      long middle = early + (late - early) / 2;
      try (Dataset version = Datasets.checkOut(table, latest, middle).orElse(null)) {
        if (version != null && isAfter(version, time)) {
          late = middle;
        } else {
          early = middle;
          earlyExists = version != null;
        }
      }
    }
    if (!earlyExists) {
      throw new UsageException(
          "The Lance table %s has no version as of %s: it did not exist yet, or that version was cleaned up. The next one that it has is %d."
              .formatted(table, time, late));
    }
    return early;
  }

  private static boolean isAfter(Dataset version, Instant time) {
    return Datasets.committedAt(version).truncatedTo(ChronoUnit.MICROS).isAfter(time);
  }
}
