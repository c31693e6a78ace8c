package io.tensorlane.connector.lance;

/** The parts of Spark that ask a source for a table, and give no other sign of what it is for. */
enum Caller {
  SESSION_CATALOG(".V2SessionCatalog"),
  STREAM_WRITER(".DataStreamWriter");

  private static final int NEAR_FRAMES = 8;

  private final String className;

  Caller(String className) {
    this.className = className;
  }

  boolean isAsking() {
    return StackWalker.getInstance()
        .walk(
            calls ->
                calls.limit(NEAR_FRAMES).anyMatch(call -> call.getClassName().endsWith(className)));
  }
}
