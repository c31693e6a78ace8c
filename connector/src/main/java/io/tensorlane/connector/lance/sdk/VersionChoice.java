package io.tensorlane.connector.lance.sdk;

import java.time.Instant;

/** Which version of a table to read. */
public sealed interface VersionChoice {
  record Latest() implements VersionChoice {}

  record Numbered(long number) implements VersionChoice {}

  record Tagged(String tag) implements VersionChoice {}

  /** The version that was current at that time. */
  record AsOf(Instant time) implements VersionChoice {}
}
