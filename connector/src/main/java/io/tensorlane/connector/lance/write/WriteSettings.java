package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.sdk.FormatVersion;
import io.tensorlane.connector.options.Options;
import io.tensorlane.format.arrow.ArrowSchemas;
import io.tensorlane.format.arrow.FieldKeys;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The options that shape a write. Without a batch size, batches are sized by bytes. */
record WriteSettings(
    Optional<Integer> batchRows,
    Optional<Integer> maxRowsPerFile,
    Optional<Long> maxBytesPerFile,
    Optional<FormatVersion> format,
    Map<String, Integer> vectorSizes,
    boolean mergeSchema,
    Optional<Boolean> overwriteSchema) {
  /** Lance's own defaults. */
  private static final int DEFAULT_ROWS_PER_FILE = 1 << 20;

  private static final long DEFAULT_BYTES_PER_FILE = 90L << 30;
  private static final Pattern VECTOR_PROPERTY =
      Pattern.compile("(.+)\\." + Pattern.quote(FieldKeys.VECTOR_SIZE));

  /** The options may include a table's properties. */
  static WriteSettings parse(Map<String, String> given) {
    Options options = new Options(given);
    LanceOptions.warnOfTypos(options);
    return new WriteSettings(
        LanceOptions.batchRows(options),
        options.integer(
            LanceOptions.given(options, LanceOptions.MAX_ROWS_PER_FILE), 1, 999_999_999),
        options.size(LanceOptions.MAX_BYTES_PER_FILE, Long.MAX_VALUE),
        options.choice(
            LanceOptions.given(options, LanceOptions.FORMAT_VERSION), FormatVersion.values()),
        vectorSizes(given, options),
        options.flag(LanceOptions.MERGE_SCHEMA).orElse(false),
        options.flag(LanceOptions.OVERWRITE_SCHEMA));
  }

  /** With the sizes that a table's properties give, where these settings give none. */
  WriteSettings orElse(WriteSettings table) {
    return new WriteSettings(
        batchRows.or(table::batchRows),
        maxRowsPerFile.or(table::maxRowsPerFile),
        maxBytesPerFile.or(table::maxBytesPerFile),
        format,
        vectorSizes,
        mergeSchema,
        overwriteSchema);
  }

  int rowsPerFile() {
    return maxRowsPerFile.orElse(DEFAULT_ROWS_PER_FILE);
  }

  long bytesPerFile() {
    return maxBytesPerFile.orElse(DEFAULT_BYTES_PER_FILE);
  }

  FormatVersion formatOfNewTable() {
    return format.orElse(FormatVersion.V2_1);
  }

  private static Map<String, Integer> vectorSizes(Map<String, String> given, Options options) {
    Map<String, Integer> sizes = new HashMap<>();
    given.forEach(
        (key, size) -> {
          Matcher property = VECTOR_PROPERTY.matcher(key);
          if (property.matches()) {
            sizes.put(property.group(1), ArrowSchemas.parseVectorSize(property.group(1), size));
          }
        });
    String list = options.text(LanceOptions.VECTOR_COLUMNS).orElse("");
    for (String entry : list.isEmpty() ? new String[0] : list.split(",", -1)) {
      int colon = entry.lastIndexOf(':');
      if (colon < 1) {
        throw Options.invalid(
            LanceOptions.VECTOR_COLUMNS,
            list,
            "List each column with its length, as in emb:128,other:64.");
      }
      String column = entry.substring(0, colon).strip();
      sizes.put(column, ArrowSchemas.parseVectorSize(column, entry.substring(colon + 1)));
    }
    return sizes;
  }
}
