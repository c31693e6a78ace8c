package io.tensorlane.connector.interop;

/**
 * Throws Spark's checked exceptions, which are the ones that jobs catch, where Java allows none.
 */
public final class Unchecked {
  private Unchecked() {}

  /** Never returns. Its result is there for the caller to write {@code throw}. */
  @SuppressWarnings("unchecked")
  public static <T extends Throwable> RuntimeException raise(Throwable failure) throws T {
    throw (T) failure;
  }
}
