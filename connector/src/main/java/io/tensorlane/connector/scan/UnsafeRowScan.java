package io.tensorlane.connector.scan;

/** A scan that can spare Spark its copy of each row: see {@link DirectScanStrategy}. */
public interface UnsafeRowScan {
  boolean givesUnsafeRows();
}
