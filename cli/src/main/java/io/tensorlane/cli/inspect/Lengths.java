package io.tensorlane.cli.inspect;

import java.io.Serializable;

/** The least and the greatest of some lengths. */
final class Lengths implements Serializable {
  private static final long serialVersionUID = 1L;

  int least = Integer.MAX_VALUE;
  int greatest = -1;

  void add(int length) {
    least = Math.min(least, length);
    greatest = Math.max(greatest, length);
  }

  void addAll(Lengths other) {
    least = Math.min(least, other.least);
    greatest = Math.max(greatest, other.greatest);
  }

  boolean isEmpty() {
    return greatest < 0;
  }

  /** Whether there was one length only, and that was not 0. */
  boolean isFixed() {
    return least == greatest && least > 0;
  }
}
