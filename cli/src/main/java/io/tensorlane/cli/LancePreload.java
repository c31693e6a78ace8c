package io.tensorlane.cli;

import io.tensorlane.lance.workaround.ScannerStandIn;

/** Unpacks Lance's native library, which takes over a second, while Spark starts. */
final class LancePreload implements AutoCloseable {
  private final Thread loader = new Thread(ScannerStandIn::loadLibrary, "tensorlane-preload");

  LancePreload(boolean needed) {
    if (needed) {
      loader.start();
    }
  }

  /** Waits, because a JVM that ends while it unpacks leaves the file behind. */
  @Override
  public void close() {
    try {
      loader.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
