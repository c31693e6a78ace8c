package io.tensorlane.connector.lance.options;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.options.Option;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.snapshot.Branches;
import io.tensorlane.lance.storage.HadoopLocation;
import io.tensorlane.lance.storage.LocalLocation;
import io.tensorlane.lance.storage.ObjectStores;
import io.tensorlane.lance.storage.TableLocation;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Resolves the path that a user gave. */
public final class Locations {
  private static final Set<String> HADOOP_SCHEMES = Set.of("hdfs", "viewfs");

  private Locations() {}

  /** From the options {@code path} and {@code branch}. */
  public static TableHandle of(SparkSession spark, Map<String, String> options) {
    String path = new CaseInsensitiveStringMap(options).getOrDefault(LanceOptions.PATH, "");
    if (path.isBlank()) {
      throw new UsageException(
          "A Lance source needs exactly one path: the table's folder. To read several tables, union"
              + " them.");
    }
    return onBranch(of(spark, path, options), options);
  }

  /** The branch that the options name, or else the one that it is. */
  public static TableHandle onBranch(TableHandle table, Map<String, String> options) {
    String branch = LanceOptions.BRANCH.find(options).orElse(table.branch());
    if (branch.equals(table.branch())) {
      return table;
    } else if (!table.isMain()) {
      throw Option.invalid(
          LanceOptions.BRANCH.key(),
          branch,
          "The table is named with the branch '%s'.".formatted(table.branch()));
    }
    return table.branches().require(branch);
  }

  /** A path may be that of a branch's folder. */
  public static TableHandle of(SparkSession spark, String path, Map<String, String> given) {
    return Branches.atPath(path, table -> folderAt(spark, table, given))
        .orElseGet(() -> folderAt(spark, path, given));
  }

  private static TableHandle folderAt(SparkSession spark, String path, Map<String, String> given) {
    SecretOptions.hide(spark.sessionState().conf());
    Map<String, String> options = SecretOptions.checked(given);
    try {
      Optional<TableLocation> inStore =
          ObjectStores.find(path, StorageOptions.storage(options), () -> hadoop(spark, options));
      return new TableHandle(
          inStore.isPresent() ? inStore.get() : onFileSystem(spark, new Path(path), options));
    } catch (IOException e) {
      throw new UsageException("Lance cannot reach '%s': %s".formatted(path, e.getMessage()), e);
    }
  }

  private static TableLocation onFileSystem(
      SparkSession spark, Path path, Map<String, String> options) throws IOException {
    URI uri = path.toUri();
    String scheme = uri.getScheme() != null ? uri.getScheme() : defaultScheme(spark);
    if (HADOOP_SCHEMES.contains(scheme)) {
      Configuration hadoop = hadoop(spark, options);
      return new HadoopLocation(path.getFileSystem(hadoop).makeQualified(path), hadoop);
    } else if (!scheme.equals("file")
        || (uri.getAuthority() != null && !uri.getAuthority().equals("localhost"))) {
      throw new UsageException(
          "Lance cannot reach '%s', which is on a file system of the kind '%s'. Use file:///, hdfs://, viewfs://, s3://, s3a://, gs://, az://, abfss://, oss://, cos:// or hf://."
              .formatted(path, scheme));
    }
    return new LocalLocation(
        new File(uri.getPath()).toPath().toAbsolutePath().normalize().toString());
  }

  /** As for files, an option may be one of Hadoop's settings. */
  private static Configuration hadoop(SparkSession spark, Map<String, String> options) {
    return spark.sessionState().newHadoopConfWithOptions(ScalaCollections.toScalaMap(options));
  }

  /** Without copying all of Hadoop's settings, which a local table does not need. */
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
