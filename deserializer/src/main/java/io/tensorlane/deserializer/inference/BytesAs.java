package io.tensorlane.deserializer.inference;

import java.util.Locale;

/** The type that inference gives to a bytes feature. */
public enum BytesAs {
  /** String if every value is UTF-8, and otherwise binary. */
  AUTO,
  STRING,
  BINARY;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
