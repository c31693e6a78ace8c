package io.tensorlane.connector.tfrecord;

import java.util.List;

/** The stack, for the calls in which Spark does not say what they are for. */
final class Callers {
  private Callers() {}

  /** Each as its class, a dot and its method. */
  static List<String> nearest(int count) {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .limit(count)
                    .map(frame -> frame.getClassName() + "." + frame.getMethodName())
                    .toList());
  }
}
