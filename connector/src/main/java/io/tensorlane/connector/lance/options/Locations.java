package io.tensorlane.connector.lance.options;

import io.tensorlane.connector.lance.sdk.TableLocation;
import io.tensorlane.format.UsageException;
import java.io.File;
import java.net.URI;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Resolves the path that a user gave. */
public final class Locations {
  private static final Pattern NATIVE_STORE = Pattern.compile("(s3|gs|az|abfss|oss|cos|hf)://.+");

  private Locations() {}

  /** The path is the option {@code path}. */
  public static TableLocation of(SparkSession spark, Map<String, String> options) {
    String path = new CaseInsensitiveStringMap(options).getOrDefault(LanceOptions.PATH, "");
    if (path.isBlank()) {
      throw new UsageException(
          "A Lance source needs exactly one path: the table's folder. To read several tables, union"
              + " them.");
    }
    return of(spark, path, options);
  }

  public static TableLocation of(SparkSession spark, String path, Map<String, String> options) {
    if (NATIVE_STORE.matcher(path).matches()) {
      return new TableLocation(path.replaceAll("/+$", ""), LanceOptions.storage(options));
    }
    URI uri = new Path(path).toUri();
    String scheme = uri.getScheme() != null ? uri.getScheme() : defaultScheme(spark);
    if (!scheme.equals("file")
        || (uri.getAuthority() != null && !uri.getAuthority().equals("localhost"))) {
      throw new UsageException(
          "Lance cannot reach '%s', which is on a file system of the kind '%s'. Use file:///, s3://, gs://, az://, abfss://, oss://, cos:// or hf://."
              .formatted(path, scheme));
    }
    return new TableLocation(
        new File(uri.getPath()).toPath().toAbsolutePath().normalize().toString(), Map.of());
  }

  private static String defaultScheme(SparkSession spark) {
    String key = FileSystem.FS_DEFAULT_NAME_KEY;
    String name =
        spark
            .sessionState()
            .conf()
            .getConfString(
                key, spark.sparkContext().hadoopConfiguration().get(key, FileSystem.DEFAULT_FS));
    return Objects.requireNonNullElse(URI.create(name).getScheme(), "hdfs");
  }
}
