package io.tensorlane.connector.lance.write;

/** What a write does about a table that is already there. */
public enum WriteMode {
  /** Fails. */
  CREATE,
  /** Writes nothing. */
  CREATE_IF_ABSENT,
  /** Adds to its rows. */
  APPEND,
  /** Replaces its rows and its columns. */
  REPLACE,
  /** Replaces its rows, and keeps its columns. */
  TRUNCATE
}
