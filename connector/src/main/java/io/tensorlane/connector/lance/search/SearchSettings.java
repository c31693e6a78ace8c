package io.tensorlane.connector.lance.search;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.format.UsageException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A search as the user has shaped it, under lance-spark's names. Each value has been checked. */
public record SearchSettings(Map<Setting, Object> values) {
  private static final int DEFAULT_ROWS = 10;

  /** What a value must be. */
  enum Kind {
    TEXT("a string"),
    NAMES("a name or an array of names"),
    COUNT("a whole number"),
    WHOLE("a whole number"),
    NUMBER("a number"),
    FLAG("true or false");

    private final String description;

    Kind(String description) {
      this.description = description;
    }

    boolean fits(@Nullable Object value) {
      return switch (this) {
        case TEXT -> value instanceof String;
        case NAMES ->
            value instanceof String
                || (value instanceof List<?> names
                    && names.stream().allMatch(String.class::isInstance));
        case COUNT, WHOLE ->
            value instanceof Long
                || value instanceof Integer
                || value instanceof Short
                || value instanceof Byte;
        case NUMBER -> value instanceof Number number && !Double.isNaN(number.doubleValue());
        case FLAG -> value instanceof Boolean;
      };
    }
  }

  @SuppressWarnings("ImmutableEnumChecker") // Nothing changes the list.
  public enum Setting {
    VECTOR_COLUMN(Kind.TEXT),
    NUM_RESULTS(Kind.COUNT, "limit", "k"),
    DISTANCE_TYPE(Kind.TEXT),
    FILTER(Kind.TEXT),
    NPROBES(Kind.COUNT),
    REFINE_FACTOR(Kind.COUNT),
    COLUMNS(Kind.NAMES),
    OFFSET(Kind.WHOLE),
    WITH_ROW_ID(Kind.FLAG),
    PREFILTER(Kind.FLAG),
    EF(Kind.COUNT),
    LOWER_BOUND(Kind.NUMBER),
    UPPER_BOUND(Kind.NUMBER),
    BYPASS_VECTOR_INDEX(Kind.FLAG),
    FAST_SEARCH(Kind.FLAG),
    SEARCH_COLUMNS(Kind.NAMES),
    OPERATOR(Kind.TEXT),
    FUZZINESS(Kind.WHOLE),
    PREFIX_LENGTH(Kind.WHOLE),
    MAX_EXPANSIONS(Kind.COUNT),
    BOOST(Kind.NUMBER),
    SLOP(Kind.WHOLE),
    CANDIDATES(Kind.COUNT),
    RRF_K(Kind.WHOLE);

    final Kind kind;
    final List<String> aliases;

    Setting(Kind kind, String... aliases) {
      this.kind = kind;
      this.aliases = List.of(aliases);
    }

    /** The owner is what the message names if there is none. */
    static Setting among(List<Setting> known, String name, String owner) {
      String key = name.strip().toLowerCase(Locale.ROOT);
      return known.stream()
          .filter(setting -> setting.toString().equals(key) || setting.aliases.contains(key))
          .findAny()
          .orElseThrow(
              () ->
                  new UsageException(
                      "%s has no option '%s'. It has %s.".formatted(owner, name, known)));
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public static final SearchSettings NONE = new SearchSettings(Map.of());

  /** A changed copy. Blank text and an empty list unset it. */
  public SearchSettings with(Setting setting, Object value) {
    if (!setting.kind.fits(value)) {
      throw new UsageException(
          "The argument %s must be %s.".formatted(setting, setting.kind.description));
    }
    int least = setting.kind == Kind.COUNT ? 1 : 0;
    if ((setting.kind == Kind.COUNT || setting.kind == Kind.WHOLE)
        && value instanceof Number number
        && (number.longValue() < least || number.longValue() > Integer.MAX_VALUE)) {
      throw new UsageException(
          "%s cannot be %s. Use a whole number from %d to %d."
              .formatted(setting, value, least, Integer.MAX_VALUE));
    }
    Map<Setting, Object> changed = new HashMap<>(values);
    changed.put(
        setting, setting.kind == Kind.NAMES && value instanceof String ? List.of(value) : value);
    if (value.toString().isBlank() || value.equals(List.of())) {
      changed.remove(setting);
    }
    SearchSettings settings = new SearchSettings(changed);
    if (setting == Setting.DISTANCE_TYPE) {
      settings.text(setting).ifPresent(LanceOptions.DISTANCE_TYPE::parse);
    }
    return settings;
  }

  Optional<String> text(Setting setting) {
    return Optional.ofNullable((String) values.get(setting));
  }

  Optional<Integer> whole(Setting setting) {
    return Optional.ofNullable((Number) values.get(setting)).map(Number::intValue);
  }

  Optional<Float> number(Setting setting) {
    return Optional.ofNullable((Number) values.get(setting)).map(Number::floatValue);
  }

  Optional<Boolean> flag(Setting setting) {
    return Optional.ofNullable((Boolean) values.get(setting));
  }

  List<String> names(Setting setting) {
    return ((List<?>) values.getOrDefault(setting, List.of()))
        .stream().map(String::valueOf).toList();
  }

  /** The best rows that must be found, the skipped ones included. */
  int rowsToFind() {
    return (int)
        Math.min(
            Integer.MAX_VALUE,
            (long) whole(Setting.NUM_RESULTS).orElse(DEFAULT_ROWS)
                + whole(Setting.OFFSET).orElse(0));
  }

  /** The filter, if it comes before the search. */
  Optional<String> prefilter() {
    return text(Setting.FILTER).filter(any -> flag(Setting.PREFILTER).orElse(true));
  }
}
