package io.tensorlane.lance.scan;

/** Live rows of a task, one after the other, in the table's order. */
public interface FoundRows {
  boolean next();

  long address();

  /** The value of {@link TaskScan#keyFor}. */
  long key();

  static FoundRows of(long[] addresses, long[] keys) {
    return new FoundRows() {
      private int position = -1;

      @Override
      public boolean next() {
        return ++position < addresses.length;
      }

      @Override
      public long address() {
        return addresses[position];
      }

      @Override
      public long key() {
        return keys[position];
      }
    };
  }
}
