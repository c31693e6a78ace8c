package io.tensorlane.connector.detect;

import io.tensorlane.api.DataFormat;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.options.Options;
import io.tensorlane.deserializer.framing.ForeignFiles;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.GlobFilter;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathFilter;
import org.apache.spark.sql.SparkSession;

/** Looks through the files at a path until it knows one. */
public final class FormatDetector {
  private static final int MAX_FILES = 50;

  private final Configuration hadoop;
  private final PathFilter filter;
  private int filesSeen;

  public FormatDetector(SparkSession spark, Map<String, String> options) throws IOException {
    hadoop = spark.sessionState().newHadoopConfWithOptions(ScalaCollections.toScalaMap(options));
    filter = new GlobFilter(new Options(options).text("pathGlobFilter").orElse("*"));
  }

  public Optional<DataFormat> detect(String text) throws IOException {
    Path path = new Path(text);
    FileSystem files = path.getFileSystem(hadoop);
    FileStatus[] roots =
        files.exists(path) ? new FileStatus[] {files.getFileStatus(path)} : files.globStatus(path);
    if (roots == null || roots.length == 0) {
      throw new FileNotFoundException("Path does not exist: " + path);
    }
    return firstKnown(files, List.of(roots));
  }

  private Optional<DataFormat> firstKnown(FileSystem files, List<FileStatus> entries)
      throws IOException {
    for (FileStatus entry : entries) {
      Optional<DataFormat> format =
          entry.isDirectory() ? ofFolder(files, entry.getPath()) : ofFile(files, entry);
      if (format.isPresent() || filesSeen >= MAX_FILES) {
        return format;
      }
    }
    return Optional.empty();
  }

  private Optional<DataFormat> ofFolder(FileSystem files, Path folder) throws IOException {
    if (files.exists(new Path(folder, "_versions"))) {
      return Optional.of(DataFormat.LANCE);
    }
    // Shards often lie beside a JSON file that describes them, so those are asked last.
    return firstKnown(
        files,
        Stream.of(files.listStatus(folder, path -> !path.getName().matches("(?s)\\..*|_[^=]*")))
            .sorted(
                Comparator.comparing(
                        (FileStatus entry) -> entry.getPath().getName().endsWith(".json"))
                    .thenComparing(FileStatus::getPath))
            .toList());
  }

  private Optional<DataFormat> ofFile(FileSystem files, FileStatus file) throws IOException {
    String name = file.getPath().getName();
    if (file.getLen() == 0
        || !filter.accept(file.getPath())
        || ForeignFiles.hasSideFileName(name)) {
      return Optional.empty();
    }
    filesSeen++;
    FileSystem unchecked =
        files instanceof LocalFileSystem local ? local.getRawFileSystem() : files;
    try (InputStream in = unchecked.open(file.getPath())) {
      return FileHeads.formatOf(in, name);
    }
  }
}
