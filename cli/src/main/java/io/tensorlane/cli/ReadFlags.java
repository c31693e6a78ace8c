package io.tensorlane.cli;

import io.tensorlane.api.DataFormat;
import io.tensorlane.cli.source.SchemaText;
import io.tensorlane.cli.source.Source;
import io.tensorlane.cli.terminal.Console;
import io.tensorlane.format.UsageException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say how to read a source. */
final class ReadFlags {
  @Option(names = "--sample", description = "In place of a path, read a small made-up dataset.")
  private boolean sample;

  @Option(
      names = "--from",
      paramLabel = "FORMAT",
      description =
          "tfrecord, lance, parquet, json, csv, tsv or files. By default the content or the suffix tells.")
  private FlagValues.@Nullable Format format;

  @Option(
      names = "--schema",
      paramLabel = "SCHEMA",
      description = "The source's columns as DDL or JSON, or a file that holds them.")
  private @Nullable String schema;

  @Option(
      names = "--read-option",
      paramLabel = "KEY=VALUE",
      description = "An option of the source's format. May be repeated.")
  private Map<String, String> options = new LinkedHashMap<>();

  @Option(
      names = "--no-splits",
      description = "Read the source's own splits as one set, with no column for them.")
  private boolean noSplits;

  boolean isSample() {
    return sample;
  }

  /** The path is null for the sample. */
  boolean suggestLance(@Nullable String path) {
    return format == null
        ? path != null && path.matches("(?is).*\\.lance/*")
        : format.format() == DataFormat.LANCE;
  }

  void requireOneSource(@Nullable String path) {
    if (sample == (path != null)) {
      throw new UsageException(
          sample ? "Give a path or --sample, not both." : "Give a path, or --sample. See --help.");
    }
  }

  /** The path is null for the sample. */
  Source open(SparkSession spark, @Nullable String path, Console console) throws IOException {
    Map<String, String> all = new LinkedHashMap<>(format == null ? Map.of() : format.options());
    all.putAll(options);
    if (noSplits) {
      all.put(Source.FIND_SPLITS, "false");
    }
    Optional<StructType> columns =
        schema == null ? Optional.empty() : Optional.of(SchemaText.parse(schema));
    return Source.open(
        spark,
        path == null ? "file:" + SampleData.writeTemporary(spark) : path,
        Optional.ofNullable(format).map(FlagValues.Format::format),
        all,
        columns,
        console::message);
  }
}
