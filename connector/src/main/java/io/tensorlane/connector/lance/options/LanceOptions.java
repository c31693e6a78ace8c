package io.tensorlane.connector.lance.options;

import io.tensorlane.connector.options.DecisiveOptions;
import io.tensorlane.connector.options.Option;
import io.tensorlane.connector.options.OptionSet;
import io.tensorlane.lance.datafile.FormatVersion;
import io.tensorlane.lance.index.Metric;
import io.tensorlane.lance.snapshot.Ref;
import io.tensorlane.lance.snapshot.TableProperties;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The options of reads and writes. */
public final class LanceOptions {
  /** The values of the option {@code columnar}. */
  public enum Columnar {
    AUTO,
    TRUE,
    FALSE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public static final String PATH = "path";
  public static final String PATH_CATALOG = "spark.sql.catalog.lance";
  public static final String CATALOG_CLASS = "io.tensorlane.connector.lance.LanceCatalog";

  private static final int MAX_COUNT = 999_999_999;
  private static final OptionSet ALL =
      new OptionSet(Stream.concat(Stream.of(PATH), StorageOptions.BARE_STORAGE.stream()).toList());

  /** Without it, batches are sized by bytes. */
  public static final Option<Integer> BATCH_SIZE =
      ALL.add(Option.integer("batch_size", 1, 1 << 24));

  static final Option<Ref> VERSION =
      ALL.add(
          Option.of(
                  "version",
                  "Use a version's number, or the option tag for a name.",
                  value ->
                      Optional.of(Ref.numberOrTag(value)).filter(Ref.Numbered.class::isInstance))
              .alias("versionAsOf"));
  static final Option<String> TAG = ALL.add(Option.text("tag"));
  static final Option<String> TIMESTAMP = ALL.add(Option.text("timestampAsOf"));
  public static final List<Option<?>> TIME_TRAVEL = List.of(VERSION, TIMESTAMP, TAG);
  public static final Option<String> BRANCH = ALL.add(Option.text("branch"));

  public static final Option<Boolean> PUSH_DOWN_FILTERS =
      ALL.add(Option.flag("pushDownFilters").orElse(true));
  public static final Option<Boolean> USE_SCALAR_INDEX =
      ALL.add(Option.flag("use_scalar_index").orElse(true));
  public static final Option<Columnar> COLUMNAR =
      ALL.add(Option.choice("columnar", List.of(Columnar.values())).orElse(Columnar.AUTO));

  /** Empty for {@code latest}. */
  public static final Option<OptionalLong> STARTING_VERSION =
      ALL.add(
          Option.of(
              "startingVersion",
              "Use a version's number, from 1, or latest.",
              value ->
                  value.equalsIgnoreCase("latest")
                      ? Optional.of(OptionalLong.empty())
                      : Optional.of(value)
                          .filter(text -> text.matches("[1-9]\\d{0,17}"))
                          .map(number -> OptionalLong.of(Long.parseLong(number)))));

  public static final Option<Long> ENDING_VERSION = ALL.add(Option.whole("endingVersion", 1));

  public static final Option<Integer> MAX_FILES_PER_TRIGGER =
      ALL.add(Option.integer("maxFilesPerTrigger", 1, MAX_COUNT).orElse(1000));
  public static final Option<Integer> MAX_ROWS_PER_TRIGGER =
      ALL.add(Option.integer("maxRowsPerTrigger", 1, MAX_COUNT));
  public static final Option<Boolean> SKIP_CHANGE_COMMITS =
      ALL.add(Option.flag("skipChangeCommits").orElse(false));

  // The defaults of these two are Lance's own.
  public static final Option<Integer> MAX_ROWS_PER_FILE =
      ALL.add(
          Option.integer("max_rows_per_file", 1, MAX_COUNT)
              .alias("max_row_per_file")
              .orElse(1 << 20));
  public static final Option<Long> MAX_BYTES_PER_FILE =
      ALL.add(Option.size("max_bytes_per_file", Long.MAX_VALUE));
  public static final Option<FormatVersion> FORMAT_VERSION =
      ALL.add(
          Option.choice("file_format_version", List.of(FormatVersion.values()))
              .alias("data_storage_version")
              .orElse(FormatVersion.V2_1));
  public static final Option<List<String>> VECTOR_COLUMNS =
      ALL.add(
          Option.of(
                  "vectorColumns",
                  "List each column with its length or shape, as in emb:128,other:64:float16,image:3x32x32:uint8.",
                  value ->
                      Optional.of(List.of(value.split(",", -1)))
                          .filter(
                              entries ->
                                  entries.stream().allMatch(entry -> entry.lastIndexOf(':') > 0)))
              .orElse(List.of()));
  public static final Option<List<String>> BLOB_COLUMNS =
      ALL.add(
          Option.of(
                  "blobColumns",
                  "List the columns, as in image,audio.",
                  value -> Optional.of(Stream.of(value.split(",", -1)).map(String::strip).toList()))
              .orElse(List.of()));
  public static final Option<Boolean> MERGE_SCHEMA =
      ALL.add(Option.flag("mergeSchema").orElse(false));
  public static final Option<Boolean> OVERWRITE_SCHEMA = ALL.add(Option.flag("overwriteSchema"));
  public static final Option<String> REPLACE_WHERE = ALL.add(Option.text("replaceWhere"));

  public static final String DYNAMIC = "dynamic";
  public static final Option<String> OVERWRITE_MODE =
      ALL.add(Option.choice("partitionOverwriteMode", List.of("static", DYNAMIC)));
  public static final Option<String> TXN_APP_ID = ALL.add(Option.text("txnAppId"));
  public static final Option<Long> TXN_VERSION = ALL.add(Option.whole("txnVersion", 0));
  public static final Option<Boolean> STABLE_ROW_IDS =
      ALL.add(Option.flag(TableProperties.STABLE_ROW_IDS).orElse(false));

  /** Of searches and of vector indexes. */
  public static final Option<Metric> DISTANCE_TYPE =
      Option.choice("distance_type", List.of(Metric.values()));

  private LanceOptions() {}

  /** Whether a format's name is this source's. */
  public static boolean isProvider(String name) {
    return name.equalsIgnoreCase("lance")
        || name.equals("io.tensorlane.connector.lance.LanceSource");
  }

  public static void warnOfTypos(Map<String, String> options) {
    ALL.warnOfTypos(options);
  }

  /** A stream must refuse the other versions by itself. */
  public static void requireHonouredByRead(Map<String, String> options) {
    DecisiveOptions.checkRead(
        "A Lance read",
        options,
        Stream.concat(TIME_TRAVEL.stream(), Stream.of(STARTING_VERSION, ENDING_VERSION, BRANCH))
            .flatMap(option -> option.keys().stream())
            .toList());
  }

  public static void requireHonouredByWrite(Map<String, String> options) {
    DecisiveOptions.checkWrite(
        "A Lance write",
        options,
        Stream.of(
                REPLACE_WHERE,
                OVERWRITE_SCHEMA,
                BRANCH,
                OVERWRITE_MODE,
                TXN_APP_ID,
                TXN_VERSION,
                STABLE_ROW_IDS)
            .map(Option::key)
            .toList());
  }

  public static void requireHonouredByRowChange(Map<String, String> options) {
    DecisiveOptions.checkWrite("A DELETE, UPDATE or MERGE", options, List.of());
  }

  /** Whether they choose the rows that some versions appended, in place of one version's. */
  public static boolean asksForAppends(Map<String, String> options) {
    return STARTING_VERSION.given(options).or(() -> ENDING_VERSION.given(options)).isPresent();
  }

  /** Also of the options that a write turns out not to need. They may be a table's properties. */
  public static void checkWriteValues(Map<String, String> options) {
    warnOfTypos(options);
    Stream.of(
            BATCH_SIZE,
            MAX_ROWS_PER_FILE,
            MAX_BYTES_PER_FILE,
            FORMAT_VERSION,
            MERGE_SCHEMA,
            OVERWRITE_MODE,
            STABLE_ROW_IDS,
            OVERWRITE_SCHEMA)
        .forEach(option -> option.check(options));
  }

  /** The later ones win, in any letter case. */
  public static Map<String, String> merged(Map<String, String> earlier, Map<String, String> later) {
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.putAll(earlier);
    all.putAll(later);
    return all;
  }

  /** The entries whose keys have the prefix, without it. */
  public static Map<String, String> under(String prefix, Map<String, String> settings) {
    return settings.entrySet().stream()
        .filter(setting -> setting.getKey().startsWith(prefix))
        .collect(
            Collectors.toMap(
                setting -> setting.getKey().substring(prefix.length()), Map.Entry::getValue));
  }
}
