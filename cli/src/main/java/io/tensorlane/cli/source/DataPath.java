package io.tensorlane.cli.source;

import io.tensorlane.api.DataFormat;
import io.tensorlane.format.UsageException;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/** A path as a user typed it. One that exists is never taken for a glob. */
public final class DataPath {
  private static final Pattern SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*:/");
  private static final Pattern OBJECT_STORE = Pattern.compile("(s3|s3a|gs|az|abfss|oss|cos|hf)://");

  private static final int MAX_LINKS = 40;

  private final String text;
  private final Configuration hadoop;

  public DataPath(SparkSession spark, String text) {
    if (text.isBlank()) {
      throw new UsageException("The path is empty.");
    }
    this.text = text;
    this.hadoop = spark.sessionState().newHadoopConf();
  }

  private DataPath(String text, Configuration hadoop) {
    this.text = text;
    this.hadoop = hadoop;
  }

  /** Another, with the same settings. */
  public DataPath at(Path other) {
    return new DataPath(other.toString(), hadoop);
  }

  /** Whether Lance would reach it with a client of its own, which Hadoop may lack. */
  public boolean isInLanceStore() {
    return OBJECT_STORE.matcher(text).lookingAt();
  }

  private boolean isKnownToHadoop() {
    try {
      FileSystem.getFileSystemClass(parsed().toUri().getScheme(), hadoop);
      return true;
    } catch (IOException | RuntimeException noClass) {
      // Hadoop wraps the ClassNotFoundException of a scheme that is only configured.
      return false;
    }
  }

  public FileSystem fileSystem() throws IOException {
    return parsed().getFileSystem(hadoop);
  }

  public Path qualified() throws IOException {
    return fileSystem().makeQualified(parsed());
  }

  /** The form that Spark's {@code load} and {@code save} take. */
  public String forSpark() throws IOException {
    return isInLanceStore() ? text : qualified().toString();
  }

  public boolean exists() throws IOException {
    return fileSystem().exists(qualified());
  }

  /** Also where a link leads nowhere. */
  public Path behindLinks() throws IOException {
    Path given = qualified();
    if (!"file".equals(given.toUri().getScheme())) {
      return given;
    }
    java.nio.file.Path local = new File(given.toUri().getPath()).getCanonicalFile().toPath();
    for (int links = 0; links < MAX_LINKS && Files.isSymbolicLink(local); links++) {
      local =
          local.resolveSibling(Files.readSymbolicLink(local)).toFile().getCanonicalFile().toPath();
    }
    return new Path("file", null, local.toString());
  }

  /** Comes before any use: a conversion may have been killed as it replaced this path. */
  public DataPath recovered(Optional<DataFormat> format) throws IOException {
    if (!isOnlyForLance(format)) {
      FolderSwap.recover(fileSystem(), behindLinks());
    }
    return this;
  }

  /** Whether to leave Hadoop out of it, which may have no client or keys for the store. */
  boolean isOnlyForLance(Optional<DataFormat> format) {
    return isInLanceStore()
        && format
            .map(DataFormat.LANCE::equals)
            .orElseGet(() -> text.matches(".*\\.lance/*") || !isKnownToHadoop());
  }

  /** The file or folder itself, or else what it matches as a glob. */
  public List<FileStatus> roots() throws IOException {
    if (exists()) {
      return List.of(fileSystem().getFileStatus(qualified()));
    }
    FileStatus[] matches =
        text.matches("(?s).*[*?\\[{].*") ? fileSystem().globStatus(qualified()) : null;
    if (matches == null || matches.length == 0) {
      throw new FileNotFoundException("Path does not exist: " + text);
    }
    return List.of(matches);
  }

  /** Whether one is the other or lies inside it, once symbolic links are followed. */
  public static boolean overlap(Path one, Path other) throws IOException {
    String first = resolved(one);
    String second = resolved(other);
    return first.startsWith(second) || second.startsWith(first);
  }

  @Override
  public String toString() {
    return text;
  }

  private Path parsed() {
    // Hadoop would take what comes before a colon in a relative path for a scheme.
    return new Path(SCHEME.matcher(text).lookingAt() || text.startsWith("/") ? text : "./" + text);
  }

  private static String resolved(Path path) throws IOException {
    URI uri = path.toUri();
    String name =
        "file".equals(uri.getScheme())
            ? new File(uri.getPath()).getCanonicalPath()
            // The default port may or may not be spelled out.
            : uri.getScheme()
                + "://"
                + String.valueOf(uri.getAuthority()).replaceFirst(":\\d+$", "")
                + uri.getPath();
    return name.endsWith("/") ? name : name + "/";
  }
}
