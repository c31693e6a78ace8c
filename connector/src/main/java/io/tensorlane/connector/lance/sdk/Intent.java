package io.tensorlane.connector.lance.sdk;

import java.util.Set;

/** What a write does to the table that it finds when it commits. */
public sealed interface Intent {
  /** There must be none. */
  record Create() implements Intent {}

  /** Any is replaced, and keeps its history. */
  record Replace(boolean keepsProperties) implements Intent {}

  /** One that is absent is created, unless it existed at first. The named columns are new. */
  record Append(boolean existed, Set<String> newColumns) implements Intent {}
}
