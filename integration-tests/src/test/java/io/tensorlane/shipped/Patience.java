package io.tensorlane.shipped;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** Waits for another process. The limit only turns a hang into a failure. */
final class Patience {
  private Patience() {}

  static void until(String what, Callable<Boolean> condition) throws Exception {
    long start = System.nanoTime();
    while (!condition.call()) {
      assertThat(System.nanoTime() - start).as(what).isLessThan(TimeUnit.MINUTES.toNanos(5));
      Thread.sleep(50);
    }
  }
}
