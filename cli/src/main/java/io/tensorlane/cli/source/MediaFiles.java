package io.tensorlane.cli.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tensorlane.api.DataFormat;
import io.tensorlane.cli.terminal.Text;
import io.tensorlane.format.ColumnKeys;
import io.tensorlane.format.DataException;
import io.tensorlane.format.HadoopSettings;
import io.tensorlane.format.MalformedDataException;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.tfrecord.TfdsNodes;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A row for each picture or recording. Spark's source of binary files is not used, because it skips
 * those whose names start with an underscore, as many cameras' do.
 */
final class MediaFiles {
  private static final String PATH = "path";
  private static final String FILE_NAME = "file_name";
  private static final long MAX_BYTES = 1 << 30;
  private static final Pattern DECODED_BY_TFDS = Pattern.compile("(?is).*\\.(jpe?g|png|bmp)");

  private MediaFiles() {}

  /** A table beside the files that says more about each. */
  static boolean isMetadata(DataFile file) {
    return file.name().matches("metadata\\.(csv|jsonl|parquet)");
  }

  static Dataset<Row> load(Source source) throws IOException {
    if (source.schema().isPresent() || source.files().isEmpty()) {
      throw new UsageException(
          source.files().isEmpty()
              ? source + " has no files."
              : "A folder of files takes no --schema. Use --select.");
    }
    List<DataFile> tables =
        FolderLayout.of(source.path()).files().stream().filter(MediaFiles::isMetadata).toList();
    boolean labelled =
        tables.isEmpty() && source.files().stream().anyMatch(file -> !file.folders().isEmpty());
    StructType columns =
        new StructType()
            .add(PATH, DataTypes.StringType)
            .add(contentColumn(source.files()))
            .add("label", DataTypes.StringType);
    Set<String> labels = new HashSet<>();
    Dataset<Row> rows =
        source.joinSplits(
            part -> source.spark().createDataFrame(read(source, part, labels), columns));
    Dataset<Row> files = labelled && !labels.isEmpty() ? rows : rows.drop("label");
    return tables.isEmpty() ? files : withMetadata(source, files, tables);
  }

  private static StructField contentColumn(List<DataFile> files) {
    if (files.stream().allMatch(file -> DECODED_BY_TFDS.matcher(file.name()).matches())) {
      return TfdsNodes.imageColumn("image");
    }
    DataFile.Kind kind = files.get(0).kind();
    return DataTypes.createStructField(
        kind.isMedia() ? kind.name().toLowerCase(Locale.ROOT) : "content",
        DataTypes.BinaryType,
        true);
  }

  private static JavaRDD<Row> read(Source source, Part part, Set<String> labels) {
    boolean lenient = Boolean.parseBoolean(source.options().get("ignoreCorruptFiles"));
    List<@Nullable String[]> files = new ArrayList<>();
    for (DataFile file : part.files()) {
      long length = file.status().getLen();
      if (length > MAX_BYTES || (length == 0 && file.kind().isMedia())) {
        if (lenient) {
          continue;
        }
        throw new MalformedDataException(
                "the file is %s. Remove it, or add --read-option ignoreCorruptFiles=true."
                    .formatted(length == 0 ? "empty" : "larger than 1 GB"))
            .within(file.path().toString());
      }
      Optional<String> label =
          file.folders().stream()
              .reduce((outer, inner) -> inner)
              .filter(
                  folder ->
                      part.split().isEmpty()
                          || file.folders().size() > 1
                          || !(folder.equals(part.split()) || SplitNames.namesOne(folder)));
      label.ifPresent(labels::add);
      files.add(new String[] {file.path().toUri().toString(), file.relative(), label.orElse(null)});
    }
    JavaSparkContext context = JavaSparkContext.fromSparkContext(source.spark().sparkContext());
    long bytes = part.files().stream().mapToLong(file -> file.status().getLen()).sum();
    long tasks =
        Math.max(
            context.defaultParallelism(),
            bytes / source.spark().sessionState().conf().filesMaxPartitionBytes());
    HadoopSettings hadoop = new HadoopSettings(source.hadoop());
    return context
        .parallelize(files, (int) Math.max(1, Math.min(files.size(), tasks)))
        .map(
            file ->
                RowFactory.create(
                    file[1],
                    content(new Path(URI.create(file[0])), hadoop.configuration()),
                    file[2]));
  }

  private static byte[] content(Path file, Configuration hadoop) throws IOException {
    FileSystem files = file.getFileSystem(hadoop);
    // The checksummed one cannot open a name with a colon.
    try (InputStream in =
        (files instanceof LocalFileSystem local ? local.getRawFileSystem() : files).open(file)) {
      byte[] content = in.readAllBytes();
      DataFile.requireNoPointer(new String(content, 0, Math.min(content.length, 64), UTF_8));
      return content;
    } catch (DataException e) {
      throw e.within(file.toString());
    }
  }

  /**
   * Each table names files relative to its own folder. Those of splits that are not read are left
   * alone.
   */
  private static Dataset<Row> withMetadata(Source source, Dataset<Row> files, List<DataFile> tables)
      throws IOException {
    Set<String> present =
        source.files().stream()
            .map(DataFile::relative)
            .collect(Collectors.toCollection(HashSet::new));
    Dataset<Row> all = null;
    for (DataFile table : tables) {
      String folder = table.path().getParent() + "/";
      Optional<DataFile> below =
          source.files().stream()
              .filter(file -> file.path().toString().startsWith(folder))
              .findAny();
      if (below.isPresent()) {
        String prefix =
            StringUtils.removeEnd(
                below.get().relative(), below.get().path().toString().substring(folder.length()));
        Source own = source.beside(DataFormat.valueOf(table.kind().name()), List.of(table));
        JsonCheck.run(own);
        Dataset<Row> rows = own.load();
        String name =
            Columns.find(rows.schema(), FILE_NAME)
                .orElseThrow(
                    () ->
                        new MalformedDataException("it has no column file_name.")
                            .within(table.path().toString()))
                .name();
        rows =
            rows.withColumn(
                    name,
                    functions.concat(
                        functions.lit(prefix),
                        functions.regexp_replace(Columns.named(name), "^\\./", "")))
                .withColumnRenamed(name, FILE_NAME);
        all = all == null ? rows : all.unionByName(rows, true);
      }
    }
    if (all == null) {
      return files;
    }
    for (String name : all.columns()) {
      if (Columns.find(files.schema(), name).isPresent()) {
        all = all.withColumnRenamed(name, "metadata_" + name);
      }
    }
    List<String> unknown =
        all.select(FILE_NAME).as(Encoders.STRING()).collectAsList().stream()
            .filter(name -> !present.contains(name))
            .toList();
    if (!unknown.isEmpty() && !source.isOneChosenSplit()) {
      throw new UnfitDataException(
              "its metadata names %s that it does not have, such as '%s'."
                  .formatted(Text.count(unknown.size(), "file"), unknown.get(0)))
          .within(source.toString());
    }
    Dataset<Row> joined =
        files
            .join(functions.broadcast(all), files.col(PATH).equalTo(all.col(FILE_NAME)), "left")
            .drop(FILE_NAME);
    return ColumnKeys.splitOf(joined.schema())
        .map(split -> Columns.last(joined, split.name()))
        .orElse(joined);
  }
}
