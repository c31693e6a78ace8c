package io.tensorlane.lance.jni;

import java.util.Queue;
import java.util.function.Consumer;

/** Closes what holds native memory. */
public final class Resources {
  private Resources() {}

  /** Empties the queue. Each is closed even if another fails. */
  public static <T> void closeAll(Queue<T> open, Consumer<T> close) {
    if (!open.isEmpty()) {
      try {
        close.accept(open.remove());
      } finally {
        closeAll(open, close);
      }
    }
  }
}
