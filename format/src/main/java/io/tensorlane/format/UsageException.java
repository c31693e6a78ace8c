package io.tensorlane.format;

/** A mistake in an option or a schema. It is thrown on the driver, before any task or file. */
public final class UsageException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  public UsageException(String message) {
    super(message);
  }

  public UsageException(String message, Throwable cause) {
    super(message, cause);
  }
}
