package io.tensorlane.format;

/** Stored bytes that break the format. These are the faults that DROPMALFORMED skips. */
public final class MalformedDataException extends DataException {
  private static final long serialVersionUID = 1L;

  public MalformedDataException(String cause) {
    super(cause);
  }
}
