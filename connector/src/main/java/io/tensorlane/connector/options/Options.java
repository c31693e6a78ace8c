package io.tensorlane.connector.options;

import io.tensorlane.format.UsageException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.unsafe.types.UTF8String;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The options that a user gave, with keys in any letter case. A blank value counts as unset. */
public final class Options {
  private static final Logger LOG = LoggerFactory.getLogger(Options.class);
  private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,18}) ?(?:([kmgt])(?:i?b)?|b)?");
  private static final String UNITS = "kmgt";

  private final Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  public Options(Map<String, String> given) {
    values.putAll(given);
  }

  /** For an action that passes no option on, so that any unknown key is a mistake. */
  public static Options only(List<String> keys, Map<String, String> given, String action) {
    for (String key : given.keySet()) {
      if (keys.stream().noneMatch(key::equalsIgnoreCase)) {
        throw new UsageException(
            "%s has no option '%s'. It has %s."
                .formatted(action, key, keys.isEmpty() ? "none" : keys));
      }
    }
    return new Options(given);
  }

  public static UsageException invalid(String key, String value, String remedy) {
    return new UsageException("Option %s cannot be '%s'. %s".formatted(key, value, remedy));
  }

  public Optional<String> text(String key) {
    return Optional.ofNullable(values.get(key))
        .map(String::strip)
        .filter(value -> !value.isEmpty());
  }

  public Optional<Boolean> flag(String key) {
    return choice(key, true, false);
  }

  /** The choice whose {@code toString} is the option's value, in any letter case. */
  @SafeVarargs
  public final <T> Optional<T> choice(String key, T... choices) {
    Optional<String> value = text(key);
    if (value.isEmpty()) {
      return Optional.empty();
    }
    StringJoiner allowed = new StringJoiner(", ", "Use one of: ", ".");
    for (T choice : choices) {
      if (choice.toString().equalsIgnoreCase(value.get())) {
        return Optional.of(choice);
      }
      allowed.add(choice.toString());
    }
    throw invalid(key, value.get(), allowed.toString());
  }

  public Optional<Integer> integer(String key, int least, int greatest) {
    return text(key)
        .map(
            value -> {
              boolean number = value.matches("-?\\d{1,9}");
              if (!number
                  || Integer.parseInt(value) < least
                  || Integer.parseInt(value) > greatest) {
                throw invalid(
                    key, value, "Use a whole number from %d to %d.".formatted(least, greatest));
              }
              return Integer.parseInt(value);
            });
  }

  /** A number from 0 to 1. */
  public Optional<Double> fraction(String key) {
    return text(key)
        .map(
            value -> {
              if (!value.matches("(\\d+\\.?\\d*|\\.\\d+)([eE]-?\\d+)?")
                  || Double.parseDouble(value) > 1) {
                throw invalid(key, value, "Use a number from 0 to 1.");
              }
              return Double.parseDouble(value);
            });
  }

  /** A positive number of bytes, with an optional binary unit as in Spark's own settings. */
  public Optional<Long> size(String key, long greatest) {
    return text(key)
        .map(
            value -> {
              Matcher size = SIZE.matcher(value);
              if (!size.matches() || Long.parseLong(size.group(1)) == 0) {
                throw invalid(key, value, "Use a positive size such as 65536, 64m or 1g.");
              }
              String unit = size.group(2);
              int shift =
                  unit == null ? 0 : 10 * (UNITS.indexOf(unit.toLowerCase(Locale.ROOT)) + 1);
              long number = Long.parseLong(size.group(1));
              if (number > greatest >> shift) {
                throw invalid(key, value, "Use at most %d bytes.".formatted(greatest));
              }
              return number << shift;
            });
  }

  /** Warns of each unknown key that is close to a known one. Other keys may be meant for Hadoop. */
  public void warnOfTypos(Collection<String> knownKeys) {
    for (String key : values.keySet()) {
      knownKeys.stream()
          .min(Comparator.comparingInt(known -> distance(key, known)))
          .filter(known -> !known.equalsIgnoreCase(key) && isClose(key, known))
          .ifPresent(
              known ->
                  LOG.warn(
                      "Option '{}' is unknown and has no effect. Did you mean '{}'?", key, known));
    }
  }

  Set<String> keys() {
    return values.keySet();
  }

  static boolean isClose(String key, String known) {
    return distance(key, known) <= (key.length() < 6 ? 1 : 2);
  }

  private static int distance(String one, String other) {
    return UTF8String.fromString(one.toLowerCase(Locale.ROOT))
        .levenshteinDistance(UTF8String.fromString(other.toLowerCase(Locale.ROOT)));
  }
}
