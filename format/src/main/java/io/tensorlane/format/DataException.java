package io.tensorlane.format;

/**
 * A fault in data. The code that finds it knows only the cause, so each layer above adds its part
 * of the place to the same exception, and the user gets one message rather than a chain.
 */
public abstract sealed class DataException extends RuntimeException
    permits MalformedDataException, UnfitDataException {
  private static final long serialVersionUID = 1L;

  private String place = "";

  DataException(String cause) {
    super(cause);
  }

  public final DataException inFeature(String name) {
    return within("feature '" + name + "'");
  }

  public final DataException inColumn(String name) {
    return within("column '" + name + "'");
  }

  public final DataException inFile(String file, long offset) {
    return within(place(file, offset));
  }

  public final DataException within(String outerPlace) {
    place = outerPlace + ": " + place;
    return this;
  }

  /** How messages spell a position in a file. */
  public static String place(String file, long offset) {
    return file + " at byte offset " + offset;
  }

  @Override
  public final String getMessage() {
    return place + super.getMessage();
  }
}
