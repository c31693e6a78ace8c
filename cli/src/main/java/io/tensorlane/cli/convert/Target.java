package io.tensorlane.cli.convert;

import io.tensorlane.api.DataFormat;
import io.tensorlane.cli.source.DataFile;
import io.tensorlane.cli.source.DataPath;
import io.tensorlane.cli.source.FolderLayout;
import io.tensorlane.cli.source.Source;
import io.tensorlane.format.UsageException;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Where a conversion writes, and what it may do to whatever is there. */
public record Target(SparkSession spark, DataPath path, DataFormat format, SaveMode mode) {
  /** Lance then decides alone whether the table exists. */
  boolean isBeyondHadoop() {
    return format == DataFormat.LANCE && path.isInLanceStore();
  }

  boolean exists() throws IOException {
    return !isBeyondHadoop() && path.exists();
  }

  String folderOf(Split split) throws IOException {
    return split.equals(Split.WHOLE)
        ? path.forSpark()
        : path.forSpark().replaceFirst("/*$", "/") + split.name();
  }

  void requireApartFrom(Source source) throws IOException {
    Path own = new Path(path.forSpark());
    List<Path> roots =
        source.format() == DataFormat.LANCE
            ? List.of(new Path(source.path().forSpark()))
            : source.path().roots().stream().map(FileStatus::getPath).toList();
    for (Path root : roots) {
      requireApart(own, root);
    }
  }

  /** A file in the source may be a link to one in the target. */
  void requireApartFromFiles(Dataset<Row> source) throws IOException {
    Path own = new Path(path.forSpark());
    for (String file : source.inputFiles()) {
      requireApart(own, new Path(URI.create(file)));
    }
  }

  /** Throws unless the mode allows these splits to be written here. */
  void requireWritable(List<Split> splits, Encoding encoding) throws IOException {
    if (!exists()) {
      return;
    } else if (mode == SaveMode.ErrorIfExists) {
      throw new UsageException(
          "%s already exists. Add --mode overwrite or --mode append, or choose another target."
              .formatted(path));
    } else if (Source.isLanceTable(path.fileSystem(), path.qualified())
        && !(format == DataFormat.LANCE && splits.contains(Split.WHOLE))) {
      throw new UsageException(
          "%s is a Lance table, whose versions this would destroy. Remove it, or choose another target."
              .formatted(path));
    } else if (mode == SaveMode.Append) {
      // A Lance table has no partition folders, and checks its partitions itself.
      requireAppendable(
          format == DataFormat.LANCE || encoding.isTfds()
              ? List.of()
              : encoding.partitionColumns());
      if (!encoding.isTfds()
          && path.fileSystem().exists(new Path(path.qualified(), "features.json"))) {
        throw new UsageException(
            "%s is a TFDS folder. Add --to tfds to append a split to it.".formatted(path));
      }
    } else if (holdsTables()
        && !(format == DataFormat.LANCE
            && splits.stream().map(Split::name).toList().containsAll(children()))) {
      throw new UsageException(
          "%s holds Lance tables, whose versions this would destroy. Remove it, or choose another target."
              .formatted(path));
    }
  }

  /** A Lance table commits by itself and keeps its history. Other partitions must stay, too. */
  boolean isWrittenInPlace(List<Split> splits, Encoding encoding) throws IOException {
    return isBeyondHadoop()
        || (exists()
            && (mode == SaveMode.Append
                || encoding.overwritesOnlyItsPartitions(spark)
                || (format == DataFormat.LANCE
                    && (splits.contains(Split.WHOLE) || holdsTables()))));
  }

  /** Rows beside the folders of splits would be in none. */
  void requireSameFolders(List<Split> splits) throws IOException {
    if (mode != SaveMode.Append || format == DataFormat.LANCE || !exists()) {
      return;
    }
    List<DataFile> parts =
        FolderLayout.of(path).files().stream()
            .filter(file -> file.path().getName().startsWith("part-"))
            .toList();
    long inSplits =
        parts.stream()
            .filter(file -> !file.folders().isEmpty() && !file.folders().get(0).contains("="))
            .count();
    if (splits.contains(Split.WHOLE) && inSplits > 0 && inSplits == parts.size()) {
      throw new UsageException(
          "%s has folders of splits, and these rows would be in none. Append to one of those folders."
              .formatted(path));
    } else if (!splits.contains(Split.WHOLE) && inSplits < parts.size()) {
      throw new UsageException(
          "%s has no folders of splits, but these rows have splits. Add --no-splits, or choose another target."
              .formatted(path));
    }
  }

  /** Parquet files that disagree on a type cannot be read together. */
  void requireSameTypes(List<Split> splits, StructType columns) throws IOException {
    if (format != DataFormat.PARQUET || mode != SaveMode.Append) {
      return;
    }
    for (Split split : splits) {
      DataPath folder = new DataPath(spark, folderOf(split));
      if (folder.exists() && !FolderLayout.of(folder).partitionings().isEmpty()) {
        StructType stored =
            Source.open(
                    spark,
                    folder.toString(),
                    Optional.of(format),
                    Map.of(),
                    Optional.empty(),
                    note -> {})
                .withoutSplits()
                .load()
                .schema();
        for (StructField column : columns.fields()) {
          try {
            stored.merge(new StructType().add(column), /* caseSensitive= */ true);
          } catch (Exception misfit) {
            // Spark's checked exception is not declared.
            throw new UsageException(
                "Column '%s' is %s, but %s in %s. Cast it with --select."
                    .formatted(
                        column.name(),
                        column.dataType().simpleString(),
                        stored.apply(column.name()).dataType().simpleString(),
                        folder),
                misfit);
          }
        }
      }
    }
  }

  private boolean holdsTables() throws IOException {
    for (FileStatus child : path.fileSystem().listStatus(path.qualified())) {
      if (Source.isLanceTable(path.fileSystem(), child.getPath())) {
        return true;
      }
    }
    return false;
  }

  private List<String> children() throws IOException {
    return Stream.of(path.fileSystem().listStatus(path.qualified()))
        .map(child -> child.getPath().getName())
        .filter(name -> !name.startsWith("."))
        .toList();
  }

  private void requireAppendable(List<String> partitionColumns) throws IOException {
    FolderLayout layout = FolderLayout.of(path);
    Optional<DataFormat> present =
        DataFormat.detect(spark, path.forSpark(), Map.of())
            .or(
                () ->
                    Optional.of(DataFormat.CSV)
                        .filter(any -> layout.files().stream().anyMatch(DataFile::isCsv)));
    if (path.roots().get(0).isFile()) {
      throw new UsageException("%s is a file. Only a folder can be appended to.".formatted(path));
    } else if (present.isPresent() && present.get() != format) {
      throw new UsageException(
          "%s holds %s, so %s cannot be appended to it."
              .formatted(path, present.get().shortName(), format.shortName()));
    }
    for (List<String> stored : layout.partitionings()) {
      if (!stored.toString().equalsIgnoreCase(partitionColumns.toString())) {
        throw new UsageException(
            "%s is partitioned by %s, and these rows would be by %s. Give the same --partition-by."
                .formatted(path, stored, partitionColumns));
      }
    }
  }

  private void requireApart(Path own, Path source) throws IOException {
    if (DataPath.overlap(own, source)) {
      throw new UsageException(
          "The target %s overlaps the source, at %s. Write to a path outside the source."
              .formatted(path, source));
    }
  }
}
