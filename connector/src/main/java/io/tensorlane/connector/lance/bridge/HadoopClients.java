package io.tensorlane.connector.lance.bridge;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * One client for each user and cluster, since connecting can take seconds. They are not those of
 * Hadoop's cache, which any job may close under an open table, or switch off.
 */
public final class HadoopClients {
  private record Key(UserGroupInformation user, URI cluster) {}

  private static final Map<Key, FileSystem> CLIENTS = new ConcurrentHashMap<>();

  private HadoopClients() {}

  /** For a fully qualified path, as the calling thread's user. */
  public static FileSystem of(Path path, Supplier<Configuration> settings) throws IOException {
    Key key = new Key(UserGroupInformation.getCurrentUser(), path.toUri().resolve("/"));
    try {
      return CLIENTS.computeIfAbsent(key, absent -> connect(key.cluster(), settings.get()));
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private static FileSystem connect(URI cluster, Configuration settings) {
    try {
      return FileSystem.newInstance(cluster, settings);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
