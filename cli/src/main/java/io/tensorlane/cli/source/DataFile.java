package io.tensorlane.cli.source;

import io.tensorlane.format.MalformedDataException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** A file of a source, with the folders between it and the path that the user gave. */
public record DataFile(FileStatus status, List<String> folders) {

  static final String LICENSE = "LICEN[CS]E(-\\w+)?(\\.txt)?";

  /** What a file's name says that it holds. Of two that are as common, a source is the first. */
  enum Kind {
    PARQUET("parquet"),
    OTHER(""),
    ARROW("arrow"),
    JSON("jsonl?|ndjson"),
    CSV("csv|tsv"),
    IMAGE("jpe?g|jfif|png|gif|bmp|webp|tiff?|p[bgp]m|avif|heic"),
    AUDIO("wav|flac|mp3|ogg|opus|aiff?|au|m4a"),
    /** Never a source's data, unless the user says so. */
    NOTE("md|txt|xml|py|ipynb|ya?ml|pdf|idx|pbtxt");

    private final Pattern name;

    Kind(String suffixes) {
      name = Pattern.compile("(?is).+\\.(" + suffixes + ")(\\.(gz|bz2|zst|deflate|snappy|lz4))?");
    }

    boolean isMedia() {
      return this == IMAGE || this == AUDIO;
    }
  }

  public Path path() {
    return status.getPath();
  }

  String name() {
    return path().getName();
  }

  public String relative() {
    return Stream.concat(folders.stream(), Stream.of(name())).collect(Collectors.joining("/"));
  }

  public boolean isCsv() {
    return kind() == Kind.CSV;
  }

  Kind kind() {
    return name().matches(LICENSE + "|Thumbs\\.db|desktop\\.ini")
        ? Kind.NOTE
        : Stream.of(Kind.values())
            .filter(kind -> kind.name.matcher(name()).matches())
            .findFirst()
            .orElse(Kind.OTHER);
  }

  /** The folder above its partitions, or else its own. */
  Path partitionsBase() {
    Path folder = path().getParent();
    while (FolderLayout.isPartition(folder.getName())) {
      folder = folder.getParent();
    }
    return folder;
  }

  /** Its content, unpacked if its suffix is that of a codec. */
  static InputStream open(Path file, Configuration hadoop) throws IOException {
    CompressionCodec codec = new CompressionCodecFactory(hadoop).getCodec(file);
    InputStream in = file.getFileSystem(hadoop).open(file);
    return codec == null ? in : codec.createInputStream(in);
  }

  /** A clone without Git LFS has these in place of its large files. */
  static void requireNoPointer(String start) {
    if (start.startsWith("version https://git-lfs")) {
      throw new MalformedDataException(
          "it is a Git LFS pointer in place of the data. Fetch that with git lfs pull.");
    }
  }
}
