package io.tensorlane.cli.source;

import io.tensorlane.api.DataFormat;
import io.tensorlane.format.UsageException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.types.StructType;

/** Data to read: where it is, its format, and the options that lose none of it. */
public record Source(
    SparkSession spark,
    DataPath path,
    DataFormat format,
    Map<String, String> options,
    Optional<StructType> schema) {
  private static final String RECURSIVE = "recursiveFileLookup";

  /** Finds the format unless it is given. The user's options win over those chosen here. */
  public static Source open(
      SparkSession spark,
      String text,
      Optional<DataFormat> given,
      Map<String, String> userOptions,
      Optional<StructType> schema)
      throws IOException {
    DataPath path = new DataPath(spark, text).recovered(given);
    DataFormat format = given.isPresent() ? given.get() : detect(spark, path, userOptions);
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (format != DataFormat.LANCE) {
      options.put(DataSource.GLOB_PATHS_KEY(), String.valueOf(!path.exists()));
      if (userOptions.keySet().stream().noneMatch(RECURSIVE::equalsIgnoreCase)) {
        options.putAll(optionsForFolders(spark, path));
      }
    }
    if (format == DataFormat.PARQUET) {
      options.put("mergeSchema", "true");
      options.put("parquet.page.verify-checksum.enabled", "true");
    } else if (format == DataFormat.JSON) {
      options.put("mode", "FAILFAST");
      // Spark would leave a key of the default name null.
      options.put("columnNameOfCorruptRecord", JsonSchemas.BAD_LINES);
    }
    options.putAll(userOptions);
    return new Source(spark, path, format, options, schema);
  }

  public Source withOption(String key, String value) {
    Map<String, String> changed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    changed.putAll(options);
    changed.put(key, value);
    return new Source(spark, path, format, changed, schema);
  }

  public Source withSchema(StructType columns) {
    return new Source(spark, path, format, options, Optional.of(columns));
  }

  /** Leaves out the columns that folders such as {@code day=1} stand for. */
  public Source withoutPartitionColumns() {
    return withOption(RECURSIVE, "true");
  }

  public boolean holdsRawRecords() {
    return format == DataFormat.TFRECORD && "ByteArray".equalsIgnoreCase(options.get("recordType"));
  }

  public Dataset<Row> load() throws IOException {
    return LetterCase.keepingTwins(
        spark,
        schema,
        () -> {
          Optional<StructType> columns =
              format == DataFormat.JSON && schema.isEmpty()
                  ? Optional.of(JsonSchemas.ofAll(this))
                  : schema;
          DataFrameReader reader = reader();
          columns.ifPresent(reader::schema);
          return reader.load(path.forSpark());
        });
  }

  /** Of the files, which Lance's are not. */
  public long bytes() throws IOException {
    long bytes = 0;
    for (FileStatus root : path.roots()) {
      bytes +=
          root.isFile()
              ? root.getLen()
              : path.fileSystem().getContentSummary(root.getPath()).getLength();
    }
    return bytes;
  }

  /** The options may hold credentials. */
  @Override
  public String toString() {
    return path.toString();
  }

  DataFrameReader reader() {
    return spark.read().format(Providers.of(format)).options(options);
  }

  private static DataFormat detect(SparkSession spark, DataPath path, Map<String, String> options)
      throws IOException {
    if (path.isOnlyForLance(Optional.empty())) {
      return DataFormat.LANCE;
    }
    List<FileStatus> roots = path.roots();
    // The TFRecord source is the one that says what an unknown file looks like.
    DataFormat format =
        DataFormat.detect(spark, path.forSpark(), options).orElse(DataFormat.TFRECORD);
    if (format == DataFormat.LANCE
        && !(path.exists() && isLanceTable(path.fileSystem(), roots.get(0).getPath()))) {
      throw new UsageException(
          "%s holds Lance tables, but is not one. Give one table's own folder.".formatted(path));
    }
    return format;
  }

  public static boolean isLanceTable(FileSystem files, Path folder) throws IOException {
    return files.exists(folder)
        && files.getFileStatus(folder).isDirectory()
        && files.exists(new Path(folder, "_versions"));
  }

  /** Spark passes over plain folders, or over the files beside partitions, in silence. */
  private static Map<String, String> optionsForFolders(SparkSession spark, DataPath path)
      throws IOException {
    FolderLayout layout = FolderLayout.of(path);
    if (!layout.isPartitioned()) {
      return Map.of(RECURSIVE, String.valueOf(layout.hasPlainFolders()));
    } else if (layout.hasPlainFolders() || layout.partitionings().size() > 1) {
      throw new UsageException(
          "%s mixes partitions such as day=1 with other files or folders. Give each part by itself, or add --read-option %s=true to read all files without the partitions' columns."
              .formatted(path, RECURSIVE));
    } else if (layout.hasPaddedNumbers()) {
      spark.conf().set("spark.sql.sources.partitionColumnTypeInference.enabled", false);
    }
    return path.exists() ? Map.of() : Map.of("basePath", layout.base().toString());
  }
}
