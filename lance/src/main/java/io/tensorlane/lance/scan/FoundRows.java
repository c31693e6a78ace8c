package io.tensorlane.lance.scan;

/** Live rows of a task, one after the other, in the table's order. */
public interface FoundRows {
  boolean next();

  long address();

  /** The value of {@link TaskScan#keyFor}. */
  long key();
}
