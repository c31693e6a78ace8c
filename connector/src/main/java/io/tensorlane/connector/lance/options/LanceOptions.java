package io.tensorlane.connector.lance.options;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.options.DecisiveOptions;
import io.tensorlane.connector.options.Options;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.internal.SQLConf;

/** The keys of all options. Where one has several, they are in order of precedence. */
public final class LanceOptions {
  public static final String PATH_CATALOG = "spark.sql.catalog.lance";
  public static final String PATH = "path";
  public static final List<String> VERSION = List.of("version", "versionAsOf");
  public static final String TIMESTAMP = "timestampAsOf";
  public static final String TAG = "tag";
  public static final String PUSH_DOWN_FILTERS = "pushDownFilters";
  public static final String USE_SCALAR_INDEX = "use_scalar_index";
  public static final String COLUMNAR = "columnar";
  public static final List<String> MAX_ROWS_PER_FILE =
      List.of("max_rows_per_file", "max_row_per_file");
  public static final String MAX_BYTES_PER_FILE = "max_bytes_per_file";
  public static final List<String> FORMAT_VERSION =
      List.of("file_format_version", "data_storage_version");
  public static final String VECTOR_COLUMNS = "vectorColumns";
  public static final String MERGE_SCHEMA = "mergeSchema";
  public static final String OVERWRITE_SCHEMA = "overwriteSchema";
  public static final String REPLACE_WHERE = "replaceWhere";

  public static final String STARTING_VERSION = "startingVersion";
  public static final String MAX_FILES_PER_TRIGGER = "maxFilesPerTrigger";
  public static final String MAX_ROWS_PER_TRIGGER = "maxRowsPerTrigger";
  public static final String SKIP_CHANGE_COMMITS = "skipChangeCommits";

  private static final String BATCH_SIZE = "batch_size";
  private static final int MAX_BATCH_ROWS = 1 << 24;

  private LanceOptions() {}

  public static void warnOfTypos(Options options) {
    List<String> single =
        List.of(
            PATH,
            TIMESTAMP,
            TAG,
            PUSH_DOWN_FILTERS,
            USE_SCALAR_INDEX,
            COLUMNAR,
            MAX_BYTES_PER_FILE,
            VECTOR_COLUMNS,
            MERGE_SCHEMA,
            OVERWRITE_SCHEMA,
            REPLACE_WHERE,
            STARTING_VERSION,
            MAX_FILES_PER_TRIGGER,
            MAX_ROWS_PER_TRIGGER,
            SKIP_CHANGE_COMMITS,
            BATCH_SIZE);
    options.warnOfTypos(
        Stream.of(single, VERSION, MAX_ROWS_PER_FILE, FORMAT_VERSION, StorageOptions.BARE_STORAGE)
            .flatMap(List::stream)
            .toList());
  }

  /** A batch read must refuse {@link #STARTING_VERSION} by itself, and a stream the versions. */
  public static void requireHonouredByRead(Map<String, String> options) {
    DecisiveOptions.checkRead(
        "A Lance read",
        options,
        Stream.concat(VERSION.stream(), Stream.of(TIMESTAMP, TAG, STARTING_VERSION)).toList());
  }

  public static void requireHonouredByWrite(Map<String, String> options) {
    DecisiveOptions.checkWrite("A Lance write", options, List.of(REPLACE_WHERE, OVERWRITE_SCHEMA));
  }

  /** The key by which the user gave an option that has several. */
  public static String given(Options options, List<String> keys) {
    return keys.stream()
        .filter(key -> options.text(key).isPresent())
        .findFirst()
        .orElse(keys.get(0));
  }

  public static Optional<Integer> batchRows(Options options) {
    return options.integer(BATCH_SIZE, 1, MAX_BATCH_ROWS);
  }

  /** What the session sets for tables that SQL names by their paths. */
  public static Map<String, String> ofPathCatalog(SQLConf conf) {
    String prefix = PATH_CATALOG + ".";
    return ScalaCollections.toJavaMap(conf.getAllConfs()).entrySet().stream()
        .filter(setting -> setting.getKey().startsWith(prefix))
        .collect(
            Collectors.toMap(
                setting -> setting.getKey().substring(prefix.length()), Map.Entry::getValue));
  }
}
