package io.tensorlane.lance.datafile;

/**
 * What some fields of a fragment take.
 *
 * @param densestRowBytes what a row of the largest field takes in memory, where the rows are
 *     largest
 */
public record ColumnSize(long storedBytes, double densestRowBytes) {
  public static final ColumnSize NONE = new ColumnSize(0, 0);

  public ColumnSize plus(ColumnSize other) {
    return new ColumnSize(
        storedBytes + other.storedBytes, Math.max(densestRowBytes, other.densestRowBytes));
  }
}
