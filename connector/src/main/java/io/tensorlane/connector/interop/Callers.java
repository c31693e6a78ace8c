package io.tensorlane.connector.interop;

import java.util.List;

/** The stack, for the calls in which Spark does not say what they are for. */
public final class Callers {
  private Callers() {}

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
