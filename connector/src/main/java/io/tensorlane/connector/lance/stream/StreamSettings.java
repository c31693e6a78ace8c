package io.tensorlane.connector.lance.stream;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.options.Options;
import io.tensorlane.format.UsageException;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The options of a stream's source. The limits hold for each batch. */
record StreamSettings(
    Optional<String> startingVersion, int maxFragments, long maxRows, boolean skipsChanges) {
  static final String LATEST = "latest";

  static StreamSettings parse(Options options) {
    Optional<String> start =
        options.text(LanceOptions.STARTING_VERSION).map(text -> text.toLowerCase(Locale.ROOT));
    if (start.isPresent() && !start.get().matches(LATEST + "|[1-9]\\d{0,17}")) {
      throw Options.invalid(
          LanceOptions.STARTING_VERSION, start.get(), "Use a version's number, from 1, or latest.");
    }
    Stream.concat(
            LanceOptions.VERSION.stream(), Stream.of(LanceOptions.TAG, LanceOptions.TIMESTAMP))
        .filter(key -> options.text(key).isPresent())
        .findAny()
        .ifPresent(
            key -> {
              throw new UsageException(
                  "A stream has no option %s. Use %s."
                      .formatted(key, LanceOptions.STARTING_VERSION));
            });
    return new StreamSettings(
        start,
        options.integer(LanceOptions.MAX_FILES_PER_TRIGGER, 1, 999_999_999).orElse(1000),
        options
            .integer(LanceOptions.MAX_ROWS_PER_TRIGGER, 1, 999_999_999)
            .map(Integer::longValue)
            .orElse(Long.MAX_VALUE),
        options.flag(LanceOptions.SKIP_CHANGE_COMMITS).orElse(false));
  }
}
