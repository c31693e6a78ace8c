package io.tensorlane.connector.lance;

import io.tensorlane.connector.interop.Callers;
import java.util.regex.Pattern;

/** The parts of Spark that ask a source for a table, and give no other sign of what it is for. */
enum Caller {
  SESSION_CATALOG(10, ".*\\.V2SessionCatalog\\..*"),
  STREAM_WRITER(10, ".*\\.DataStreamWriter\\..*"),

  SAVE_AS_TABLE(
      Integer.MAX_VALUE, ".*\\.(DataFrameWriter\\.saveAsTable.*|SaveAsV1TableCommand\\.run)");

  private final int nearFrames;
  private final Pattern method;

  Caller(int nearFrames, String method) {
    this.nearFrames = nearFrames;
    this.method = Pattern.compile(method);
  }

  boolean isAsking() {
    return Callers.nearest(nearFrames).stream().anyMatch(this::made);
  }

  /**
   * Whether {@code saveAsTable} itself looks its table up, which it does only before it drops it.
   */
  static boolean isAboutToDropTable() {
    return Callers.nearest(Integer.MAX_VALUE).stream()
        .dropWhile(call -> !isLookUp(call))
        .dropWhile(Caller::isLookUp)
        .limit(1)
        .anyMatch(SAVE_AS_TABLE::made);
  }

  private static boolean isLookUp(String call) {
    return call.endsWith(".SparkSession.table");
  }

  private boolean made(String call) {
    return method.matcher(call).matches();
  }
}
