package io.tensorlane.connector.options;

import io.tensorlane.format.UsageException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.network.util.JavaUtils;

/**
 * The declaration of an option. Keys match in any letter case, and a blank value counts as unset.
 *
 * @param keys the key and its aliases, in order of precedence
 * @param parser gives nothing for a value that is not allowed
 * @param remedy says what is allowed
 */
public record Option<T>(
    List<String> keys, Function<String, Optional<T>> parser, String remedy, Optional<T> byDefault) {
  public static <T> Option<T> of(String key, String remedy, Function<String, Optional<T>> parser) {
    return new Option<>(
        List.of(key), value -> parser.apply(value.strip()), remedy, Optional.empty());
  }

  public static Option<String> text(String key) {
    return of(key, "", Optional::of);
  }

  /** Text whose outer blanks count. */
  public static Option<String> name(String key) {
    return new Option<>(List.of(key), Optional::of, "", Optional.empty());
  }

  public static Option<Boolean> flag(String key) {
    return choice(key, List.of(true, false));
  }

  /** The choice whose {@code toString} is the value, in any letter case. */
  public static <T> Option<T> choice(String key, List<T> choices) {
    return of(
        key,
        choices.stream()
            .map(String::valueOf)
            .collect(Collectors.joining(", ", "Use one of: ", ".")),
        value ->
            choices.stream()
                .filter(choice -> String.valueOf(choice).equalsIgnoreCase(value))
                .findAny());
  }

  public static Option<Integer> integer(String key, int least, int greatest) {
    return number(
        key,
        "Use a whole number from %d to %d.".formatted(least, greatest),
        Integer::valueOf,
        number -> number >= least && number <= greatest);
  }

  public static Option<Long> whole(String key, long least) {
    return number(
        key,
        "Use a whole number from %d.".formatted(least),
        Long::valueOf,
        number -> number >= least);
  }

  public static Option<Double> amount(String key, int greatest) {
    return number(
        key,
        "Use a number from 0 to %d.".formatted(greatest),
        Double::valueOf,
        number -> number >= 0 && number <= greatest);
  }

  /** Names between commas. One in backticks may hold a comma. */
  public static Option<List<String>> names(String key) {
    return of(
        key,
        "List the columns, as in a,b.",
        value ->
            Optional.of(
                Stream.of(value.split(",(?=[^`]*+(?:`[^`]*+`[^`]*+)*+$)", -1))
                    .map(name -> name.strip().replaceFirst("(?s)^`(.*)`$", "$1"))
                    .toList()));
  }

  public static Option<Double> fraction(String key) {
    return amount(key, 1);
  }

  /** A number of bytes, spelled as in Spark's own settings, or as {@code 1 GiB}. */
  public static Option<Long> size(String key, long greatest) {
    return number(
        key,
        "Use a positive size such as 65536, 64m or 1g"
            + (greatest == Long.MAX_VALUE ? "." : ", of at most %d bytes.".formatted(greatest)),
        value ->
            JavaUtils.byteStringAsBytes(
                value.replaceAll("(?i)(?<=\\d) (?=[a-z])|(?<=[kmgt])i(?=b$)", "")),
        bytes -> bytes > 0 && bytes <= greatest);
  }

  public static UsageException invalid(String key, String value, String remedy) {
    return new UsageException("Option %s cannot be '%s'. %s".formatted(key, value, remedy));
  }

  public Option<T> alias(String key) {
    return new Option<>(
        Stream.concat(keys.stream(), Stream.of(key)).toList(), parser, remedy, byDefault);
  }

  public Option<T> orElse(T value) {
    return new Option<>(keys, parser, remedy, Optional.of(value));
  }

  public String key() {
    return keys.get(0);
  }

  /** For an option that has a default, or is known to be given. */
  public T get(Map<String, String> options) {
    return find(options).or(() -> byDefault).orElseThrow();
  }

  /** Empty if it is not given. */
  public Optional<T> find(Map<String, String> options) {
    return given(options).map(given -> parse(given.getKey(), given.getValue()));
  }

  /** Throws if it is given a value that is not allowed. */
  public void check(Map<String, String> options) {
    given(options).ifPresent(given -> parse(given.getKey(), given.getValue()));
  }

  /** The key that the options use for it, with its text. */
  public Optional<Map.Entry<String, String>> given(Map<String, String> options) {
    return keys.stream()
        .flatMap(
            key ->
                options.entrySet().stream()
                    .filter(
                        entry ->
                            key.equalsIgnoreCase(entry.getKey())
                                && entry.getValue() != null
                                && !entry.getValue().isBlank())
                    .map(entry -> Map.entry(key, entry.getValue())))
        .findFirst();
  }

  public T parse(String value) {
    return parse(key(), value);
  }

  @Override
  public String toString() {
    return key();
  }

  private T parse(String key, String value) {
    return parser.apply(value).orElseThrow(() -> invalid(key, value.strip(), remedy));
  }

  private static <T> Option<T> number(
      String key,
      String remedy,
      Function<String, T> parser,
      java.util.function.Predicate<T> allowed) {
    return of(
        key,
        remedy,
        value -> {
          try {
            return Optional.of(parser.apply(value)).filter(allowed);
          } catch (IllegalArgumentException notANumber) {
            return Optional.empty();
          }
        });
  }
}
