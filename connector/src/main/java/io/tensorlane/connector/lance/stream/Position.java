package io.tensorlane.connector.lance.stream;

import io.tensorlane.connector.lance.sdk.FragmentSize;
import io.tensorlane.connector.lance.sdk.TableVersion;
import io.tensorlane.connector.lance.sdk.VersionLog;

/**
 * How far a stream has read: through the fragment with this id in this version. Once the version is
 * complete, the id is its highest, and the position tells all that the next version needs, even if
 * this one is removed. Checkpoints hold these components by name.
 */
record Position(
    long version, int fragment, boolean complete, String fingerprint, String committedAt) {
  static final int NO_FRAGMENT = -1;

  static Position in(VersionLog.Entry entry, int fragment) {
    TableVersion version = entry.snapshot().version();
    return new Position(
        version.number(),
        fragment,
        fragment >= lastFragment(entry),
        entry.fingerprint(),
        version.committedAt().toString());
  }

  static Position endOf(VersionLog.Entry entry) {
    return in(entry, lastFragment(entry));
  }

  private static int lastFragment(VersionLog.Entry entry) {
    return entry.snapshot().fragments().orElseThrow().stream()
        .mapToInt(FragmentSize::id)
        .max()
        .orElse(NO_FRAGMENT);
  }
}
