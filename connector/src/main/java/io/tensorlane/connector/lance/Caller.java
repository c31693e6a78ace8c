package io.tensorlane.connector.lance;

import java.util.regex.Pattern;

/** The parts of Spark that ask a source for a table, and give no other sign of what it is for. */
enum Caller {
  SESSION_CATALOG(8, ".*\\.V2SessionCatalog#.*"),
  STREAM_WRITER(8, ".*\\.DataStreamWriter#.*"),
  REFRESH_TABLE(Integer.MAX_VALUE, ".*\\.Catalog(Impl)?#refreshTable"),
  SAVE_AS_TABLE(Integer.MAX_VALUE, ".*\\.(DataFrameWriter#saveAsTable.*|SaveAsV1TableCommand#run)");

  private final int nearFrames;
  private final Pattern method;

  Caller(int nearFrames, String method) {
    this.nearFrames = nearFrames;
    this.method = Pattern.compile(method);
  }

  boolean isAsking() {
    return StackWalker.getInstance().walk(calls -> calls.limit(nearFrames).anyMatch(this::made));
  }

  /**
   * Whether {@code saveAsTable} itself looks its table up, which it does only before it drops it.
   */
  static boolean isAboutToDropTable() {
    return StackWalker.getInstance()
        .walk(
            calls ->
                calls
                    .dropWhile(call -> !isLookUp(call))
                    .dropWhile(Caller::isLookUp)
                    .limit(1)
                    .anyMatch(SAVE_AS_TABLE::made));
  }

  private static boolean isLookUp(StackWalker.StackFrame call) {
    return call.getMethodName().equals("table") && call.getClassName().endsWith(".SparkSession");
  }

  private boolean made(StackWalker.StackFrame call) {
    return method.matcher(call.getClassName() + "#" + call.getMethodName()).matches();
  }
}
