package io.tensorlane.cli.source;

import io.tensorlane.api.DataFormat;
import io.tensorlane.api.TfRecordFiles;
import io.tensorlane.format.ColumnKeys;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.tfrecord.DatasetInfo;
import java.io.IOException;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.python.PythonUtils;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Data to read: where it is, its format, and the options that lose none of it. Where that takes a
 * Spark setting, it has a session of its own.
 */
public final class Source {
  /** The read option behind {@code --no-splits}. */
  public static final String FIND_SPLITS = Discovery.FIND_SPLITS;

  private final DataPath path;
  private final DataFormat format;
  private final List<Part> parts;
  private final Consumer<String> notes;
  private final Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  // Set only on a fresh copy.
  private SparkSession spark;
  private Optional<StructType> schema = Optional.empty();
  private boolean keepsSplits = true;
  private boolean isOneChosenSplit;

  private Source(
      SparkSession spark,
      DataPath path,
      DataFormat format,
      List<Part> parts,
      Consumer<String> notes) {
    this.spark = spark;
    this.path = path;
    this.format = format;
    this.parts = parts;
    this.notes = notes;
  }

  /** Finds the format unless it is given. The user's options win over those chosen here. */
  public static Source open(
      SparkSession spark,
      String text,
      Optional<DataFormat> given,
      Map<String, String> userOptions,
      Optional<StructType> schema,
      Consumer<String> notes)
      throws IOException {
    DataPath path = new DataPath(spark, text).recovered(given);
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(userOptions);
    Set<String> told = new HashSet<>();
    Consumer<String> once = note -> Optional.of(note).filter(told::add).ifPresent(notes);
    Source source;
    if (given.isPresent()
        ? given.get() == DataFormat.LANCE
        : path.isOnlyForLance(given) || isLanceTable(path.fileSystem(), path.qualified())) {
      source =
          new Source(
              spark,
              path,
              DataFormat.LANCE,
              List.of(new Part("", List.of(), List.of(path.forSpark()), Map.of())),
              once);
    } else {
      FolderLayout layout = FolderLayout.of(path);
      Discovery.Found found = new Discovery(spark, path, given, options, once).find(layout);
      source = new Source(spark, path, found.format(), found.parts(), once);
      if (layout.isPartitioned() && layout.hasPaddedNumbers()) {
        source =
            source.withSetting("spark.sql.sources.partitionColumnTypeInference.enabled", false);
      }
    }
    if (options.containsKey(Discovery.CONFIG)
        || (options.containsKey(Discovery.SPLIT) && source.format != DataFormat.TFRECORD)) {
      throw new UsageException(
          "%s has no splits or configurations to choose from. For a column, use --where."
              .formatted(path));
    } else if (source.format == DataFormat.PARQUET) {
      source.options.putAll(
          Map.of("mergeSchema", "true", "parquet.page.verify-checksum.enabled", "true"));
    } else if (source.format == DataFormat.JSON) {
      // Spark would leave a key of the default name null.
      source.options.putAll(
          Map.of("mode", "FAILFAST", "columnNameOfCorruptRecord", JsonSchemas.BAD_LINES));
    }
    source.keepsSplits = !"false".equalsIgnoreCase(options.remove(FIND_SPLITS));
    source.isOneChosenSplit =
        userOptions.entrySet().stream()
            .anyMatch(
                option ->
                    option.getKey().equalsIgnoreCase(Discovery.SPLIT)
                        && option.getValue().matches("[^,+]+"));
    source.options.putAll(options);
    source.schema = schema;
    return source;
  }

  public static boolean isLanceTable(FileSystem files, Path folder) throws IOException {
    return files.exists(folder)
        && files.getFileStatus(folder).isDirectory()
        && files.exists(new Path(folder, "_versions"));
  }

  public SparkSession spark() {
    return spark;
  }

  public DataPath path() {
    return path;
  }

  public DataFormat format() {
    return format;
  }

  public Optional<StructType> schema() {
    return schema;
  }

  /** What Spark loads for all splits together. */
  public List<String> paths() {
    return all().paths();
  }

  /** For {@link #paths}. */
  public Map<String, String> options() {
    return optionsOf(all());
  }

  public boolean isOneChosenSplit() {
    return isOneChosenSplit;
  }

  /** Those of some loaded rows, where the files' names tell them. Otherwise empty. */
  public List<String> splitsOf(Dataset<Row> rows) {
    if (format == DataFormat.TFRECORD && parts.get(0).split().isEmpty()) {
      List<Optional<String>> named =
          Stream.of(rows.inputFiles())
              .map(file -> DatasetInfo.splitOf(new Path(URI.create(file)).getName()))
              .distinct()
              .toList();
      return named.contains(Optional.<String>empty())
          ? List.of()
          : named.stream().flatMap(Optional::stream).sorted().toList();
    }
    return parts.stream().map(Part::split).filter(name -> !name.isEmpty()).toList();
  }

  /** In a copy of its session. */
  public Source withSetting(String key, Object value) {
    Source changed = copy();
    changed.spark = spark.newSession();
    SQLConf settings = changed.spark.sessionState().conf();
    spark
        .sessionState()
        .conf()
        .getAllConfs()
        .foreach(
            setting -> {
              settings.setConfString(setting._1(), setting._2());
              return setting;
            });
    settings.setConfString(key, value.toString());
    return changed;
  }

  public Source withOption(String key, String value) {
    Source changed = copy();
    changed.options.put(key, value);
    return changed;
  }

  public Source withSchema(StructType columns) {
    Source changed = copy();
    changed.schema = Optional.of(stored(columns));
    return changed;
  }

  /** Loaded columns without the one that the files' names gave, which a read adds to any schema. */
  public StructType stored(StructType loaded) {
    boolean added =
        !parts.get(0).split().isEmpty() || (format == DataFormat.TFRECORD && isDescribed());
    return new StructType(
        Stream.of(loaded.fields())
            .filter(column -> !added || !column.metadata().contains(ColumnKeys.SPLITS))
            .toArray(StructField[]::new));
  }

  public boolean keepsSplits() {
    return keepsSplits;
  }

  public Source withoutSplits() {
    Source changed = copy();
    changed.keepsSplits = false;
    return changed;
  }

  /** Leaves out the columns that folders such as {@code day=1} stand for. */
  public Source withoutPartitionColumns() {
    return withOption(Part.RECURSIVE, "true");
  }

  public boolean holdsRawRecords() {
    return format == DataFormat.TFRECORD && "ByteArray".equalsIgnoreCase(options.get("recordType"));
  }

  /** Whether its types would have to be inferred from records. */
  public boolean isUntypedTfRecord() {
    return format == DataFormat.TFRECORD
        && schema.isEmpty()
        && TfRecordFiles.storedSchema(spark, paths(), options()).isEmpty();
  }

  /** The rows' session is case-sensitive if two of their names differ in nothing else. */
  public Dataset<Row> load() throws IOException {
    boolean sensitive = spark.sessionState().conf().caseSensitiveAnalysis();
    Source own =
        withSetting(LetterCase.SETTING, sensitive || schema.map(LetterCase::hasTwins).orElse(true));
    Dataset<Row> rows =
        switch (format) {
          case CSV -> CsvTable.load(own);
          case FILES -> MediaFiles.load(own);
          case PARQUET -> ParquetFiles.load(own);
          case JSON -> own.read(schema.isPresent() ? schema : Optional.of(JsonSchemas.ofAll(own)));
          case TFRECORD -> own.readRecords();
          case LANCE -> own.read(schema);
        };
    Dataset<Row> kept =
        ColumnKeys.splitOf(rows.schema())
            .filter(any -> !keepsSplits)
            .map(split -> rows.drop(Columns.named(split.name())))
            .orElse(rows);
    own.spark
        .conf()
        .set(
            LetterCase.SETTING,
            sensitive || LetterCase.hasTwins(SafeNames.original(kept.schema())));
    return kept;
  }

  /** Of the files, which Lance's are not. */
  public long bytes() {
    return files().stream().mapToLong(file -> file.status().getLen()).sum();
  }

  /** The options may hold credentials. */
  @Override
  public String toString() {
    return path.toString();
  }

  List<DataFile> files() {
    return all().files();
  }

  void note(String message) {
    notes.accept(message);
  }

  Configuration hadoop() {
    return spark.sessionState().newHadoopConfWithOptions(PythonUtils.toScalaMap(options));
  }

  /** Some other files, with none of its options. */
  Source beside(DataFormat other, List<DataFile> files) {
    return new Source(spark, path, other, List.of(Part.of("", files)), notes);
  }

  DataFrameReader reader() {
    return spark.read().format(Providers.of(format)).options(options());
  }

  /** All splits as one, for their common schema. */
  Dataset<Row> readUnsplit() {
    return read(all(), Optional.empty());
  }

  Dataset<Row> read(Optional<StructType> given) {
    Optional<StructType> columns =
        given.isPresent() || parts.size() == 1 ? given : Optional.of(readUnsplit().schema());
    return joinSplits(part -> read(part, columns));
  }

  Dataset<Row> read(Part part, Optional<StructType> columns) {
    DataFrameReader reader = spark.read().format(Providers.of(format)).options(optionsOf(part));
    columns.ifPresent(reader::schema);
    // Spark's file sources take their settings from the active session.
    return spark.withActive(
        () ->
            part.paths().size() == 1
                ? reader.load(part.paths().get(0))
                : reader.load(part.paths().toArray(String[]::new)));
  }

  /** Spark drops a split from the plan when a filter rules it out. */
  Dataset<Row> joinSplits(Function<Part, Dataset<Row>> reader) {
    Dataset<Row> all =
        parts.stream()
            .map(
                part ->
                    part.split().isEmpty()
                        ? reader.apply(part)
                        : inSplit(reader.apply(part), part.split()))
            .reduce((one, other) -> one.unionByName(other, true))
            .orElseThrow();
    return ColumnKeys.splitOf(all.schema())
        .filter(any -> parts.size() > 1)
        .map(split -> Columns.last(all, split.name()))
        .orElse(all);
  }

  /** A column that the files hold is only data, even if an earlier read made it. */
  private static Dataset<Row> inSplit(Dataset<Row> rows, String split) {
    StructField column = ColumnKeys.splitColumn(ColumnKeys.splitName(rows.schema()), "{}");
    // A literal would make a table's column NOT NULL.
    return ColumnKeys.splitOf(rows.schema())
        .map(stored -> rows.withMetadata(stored.name(), Metadata.empty()))
        .orElse(rows)
        .withColumn(
            column.name(),
            functions.nullif(functions.lit(split), functions.lit("")),
            column.metadata());
  }

  /**
   * The data source leaves a TFDS folder's splits out of a given schema that does not name them.
   */
  private Dataset<Row> readRecords() {
    if (!isDescribed() || holdsRawRecords() || !parts.get(0).split().isEmpty()) {
      return read(schema);
    }
    Optional<StructField> split =
        schema
            .flatMap(any -> TfRecordFiles.storedSchema(spark, paths(), options()))
            .flatMap(ColumnKeys::splitOf);
    Dataset<Row> rows =
        read(
            schema.map(
                columns ->
                    split
                        .filter(field -> Columns.find(columns, field.name()).isEmpty())
                        .map(columns::add)
                        .orElse(columns)));
    if (ColumnKeys.splitOf(rows.schema()).isEmpty() && keepsSplits && splitNames().size() > 1) {
      note(
          "warning: the splits %s are read as one set, since features.json is absent or does not describe all files."
              .formatted(splitNames()));
    }
    return rows;
  }

  private boolean isDescribed() {
    return files().stream()
        .anyMatch(
            file ->
                file.name().equals("features.json")
                    || DatasetInfo.splitOf(file.name()).isPresent());
  }

  private List<String> splitNames() {
    return files().stream()
        .flatMap(file -> DatasetInfo.splitOf(file.name()).stream())
        .distinct()
        .toList();
  }

  private Part all() {
    return parts.size() == 1
        ? parts.get(0)
        : new Part(
            "",
            parts.stream().flatMap(part -> part.files().stream()).distinct().toList(),
            parts.stream().flatMap(part -> part.paths().stream()).distinct().toList(),
            Map.of(DataSource.GLOB_PATHS_KEY(), "false", Part.RECURSIVE, "true"));
  }

  private Map<String, String> optionsOf(Part part) {
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.putAll(part.options());
    all.putAll(options);
    return all;
  }

  private Source copy() {
    Source copy = new Source(spark, path, format, parts, notes);
    copy.options.putAll(options);
    copy.schema = schema;
    copy.keepsSplits = keepsSplits;
    copy.isOneChosenSplit = isOneChosenSplit;
    return copy;
  }
}
