package io.tensorlane.connector.interop;

import java.util.List;
import java.util.regex.Pattern;

/** The stack, for the calls in which Spark does not say what they are for. */
public final class Callers {
  public static final Pattern SAVE_AS_TABLE =
      Pattern.compile(".*\\.(DataFrameWriter\\.saveAsTable.*|SaveAsV1TableCommand\\.run)");

  private Callers() {}

  public static boolean isInSaveAsTable() {
    return isIn(SAVE_AS_TABLE);
  }

  /** Whether this thread is inside such a call. */
  public static boolean isIn(Pattern call) {
    List<String> callers = nearest(Integer.MAX_VALUE);
    return callers.stream().anyMatch(call.asMatchPredicate())
        || (callers.stream()
                .anyMatch(caller -> caller.endsWith(".SparkConnectPlanExecution.handlePlan"))
            && callers.stream()
                .noneMatch(caller -> caller.endsWith(".SparkConnectPlanner.transformRelation"))
            && ConnectWrites.call().filter(call.asMatchPredicate()).isPresent());
  }

  /** Each as its class, a dot and its method. */
  public static List<String> nearest(int count) {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .limit(count)
                    .map(frame -> frame.getClassName() + "." + frame.getMethodName())
                    .toList());
  }
}
