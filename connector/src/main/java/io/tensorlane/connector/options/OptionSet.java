package io.tensorlane.connector.options;

import io.tensorlane.format.UsageException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.unsafe.types.UTF8String;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The options that a source declares, by which it finds mistakes in the keys that a user gives. */
public final class OptionSet {
  private static final Logger LOG = LoggerFactory.getLogger(OptionSet.class);

  private final List<String> keys = new ArrayList<>();

  /** With keys that others give meaning to. */
  public OptionSet(Collection<String> foreignKeys) {
    keys.addAll(foreignKeys);
  }

  /** For an action that passes no option on, so that any unknown key is a mistake. */
  public static void requireOnly(
      List<? extends Option<?>> known, Map<String, String> given, String action) {
    for (String key : given.keySet()) {
      if (known.stream()
          .flatMap(option -> option.keys().stream())
          .noneMatch(key::equalsIgnoreCase)) {
        throw new UsageException(
            "%s has no option '%s'. It has %s."
                .formatted(action, key, known.isEmpty() ? "none" : known));
      }
    }
  }

  /**
   * For settings beside which others are passed on, and whose misspelling would change what names
   * mean.
   */
  public static void refuseTypos(
      List<? extends Option<?>> known, Map<String, String> given, String owner) {
    for (String key : given.keySet()) {
      for (Option<?> option : known) {
        if (!option.key().equalsIgnoreCase(key) && isClose(key, option.key())) {
          throw new UsageException(
              "%s has no option '%s'. Did you mean '%s'?".formatted(owner, key, option.key()));
        }
      }
    }
  }

  public <T> Option<T> add(Option<T> option) {
    keys.addAll(option.keys());
    return option;
  }

  public List<String> keys() {
    return List.copyOf(keys);
  }

  /** Warns of each unknown key that is close to a known one. Other keys may be meant for Hadoop. */
  public void warnOfTypos(Map<String, String> given) {
    for (String key : given.keySet()) {
      keys.stream()
          .min(Comparator.comparingInt(known -> distance(key, known)))
          .filter(known -> !known.equalsIgnoreCase(key) && isClose(key, known))
          .ifPresent(
              known ->
                  LOG.warn(
                      "Option '{}' is unknown and has no effect. Did you mean '{}'?", key, known));
    }
  }

  static boolean isClose(String key, String known) {
    return distance(key, known) <= (key.length() < 6 ? 1 : 2);
  }

  private static int distance(String one, String other) {
    return UTF8String.fromString(one.toLowerCase(Locale.ROOT))
        .levenshteinDistance(UTF8String.fromString(other.toLowerCase(Locale.ROOT)));
  }
}
