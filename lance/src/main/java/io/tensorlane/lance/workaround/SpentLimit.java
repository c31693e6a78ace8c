package io.tensorlane.lance.workaround;

import io.tensorlane.lance.scan.ScanSpec;

/**
 * Lance spends a limit on a scalar index's matches, and applies the rest of the filter to those.
 * Such a scan goes without its limit, and its reader stops early.
 */
public final class SpentLimit {
  private SpentLimit() {}

  public static boolean threatens(ScanSpec scan) {
    return scan.filter().usesIndexes();
  }
}
