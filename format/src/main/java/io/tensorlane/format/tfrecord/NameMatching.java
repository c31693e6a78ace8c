package io.tensorlane.format.tfrecord;

import io.tensorlane.format.UnfitDataException;
import java.util.Locale;

/** Whether letter case matters when column names meet feature names. */
public enum NameMatching {
  EXACT,
  IGNORE_CASE;

  public static NameMatching of(boolean caseSensitive) {
    return caseSensitive ? EXACT : IGNORE_CASE;
  }

  /** A form in which matching names are equal. */
  public String fold(String name) {
    return this == EXACT ? name : name.toLowerCase(Locale.ROOT);
  }

  public static UnfitDataException twoSpellings(String one, String other) {
    return new UnfitDataException(
        "the features '%s' and '%s' differ only in letter case, so they would share a column. Set spark.sql.caseSensitive=true to tell them apart."
            .formatted(one, other));
  }
}
