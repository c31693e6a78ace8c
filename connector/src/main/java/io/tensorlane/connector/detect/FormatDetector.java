package io.tensorlane.connector.detect;

import io.tensorlane.api.DataFormat;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.options.Option;
import io.tensorlane.deserializer.compression.CompressionSniffer;
import io.tensorlane.deserializer.compression.Decompression;
import io.tensorlane.deserializer.compression.GuardedDecompression;
import io.tensorlane.deserializer.framing.FileKind;
import io.tensorlane.format.DataException;
import io.tensorlane.format.tfrecord.Compression;
import java.io.BufferedInputStream;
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
    filter = new GlobFilter(Option.text("pathGlobFilter").find(options).orElse("*"));
  }

  public Optional<DataFormat> detect(String text) throws IOException {
    Path path = new Path(text);
    FileSystem files = path.getFileSystem(hadoop);
    FileStatus[] roots =
        files.exists(path)
            ? new FileStatus[] {files.getFileStatus(path)}
            : files.globStatus(path, match -> !match.getName().startsWith("."));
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
    if (file.getLen() == 0 || !filter.accept(file.getPath()) || FileKind.hasSideFileName(name)) {
      return Optional.empty();
    }
    filesSeen++;
    FileSystem unchecked =
        files instanceof LocalFileSystem local ? local.getRawFileSystem() : files;
    try (InputStream in = unchecked.open(file.getPath())) {
      return formatOf(new BufferedInputStream(in), name);
    }
  }

  /** By the first bytes of a file, or of its compressed content. */
  private static Optional<DataFormat> formatOf(InputStream in, String name) throws IOException {
    in.mark(FileKind.HEAD_BYTES);
    byte[] head = in.readNBytes(FileKind.HEAD_BYTES);
    in.reset();
    Optional<Compression> compression = CompressionSniffer.sniff(head, name);
    if (formatOf(head).isPresent() || compression.isEmpty()) {
      return formatOf(head);
    }
    try (InputStream content =
        new GuardedDecompression(in, Decompression.of(compression.get()), name)) {
      return formatOf(content.readNBytes(FileKind.HEAD_BYTES));
    } catch (DataException damaged) {
      // Reading the file will say what is wrong with it.
      return Optional.empty();
    }
  }

  private static Optional<DataFormat> formatOf(byte[] head) {
    return FileKind.of(head)
        .map(
            Map.of(
                    FileKind.TFRECORD,
                    DataFormat.TFRECORD,
                    FileKind.PARQUET,
                    DataFormat.PARQUET,
                    FileKind.JSON,
                    DataFormat.JSON)
                ::get);
  }
}
