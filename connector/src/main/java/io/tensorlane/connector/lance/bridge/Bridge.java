package io.tensorlane.connector.lance.bridge;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/** This JVM's server, which starts on first use, and the tables that it serves. */
public final class Bridge {
  private static final String HOST = "127.0.0.1";
  private static final int BACKLOG = 1024;
  private static final int SECRET_BYTES = 24;

  private static @Nullable Bridge running;

  private record Owner(UserGroupInformation user, Path root) {}

  private final Map<Owner, Mount> byOwner = new ConcurrentHashMap<>();
  private final Map<String, Mount> byBucket = new ConcurrentHashMap<>();
  private final ManifestCache manifests = new ManifestCache();
  private final Map<String, String> storageOptions;

  private Bridge() throws IOException {
    byte[] random = new byte[SECRET_BYTES];
    new SecureRandom().nextBytes(random);
    String secret = HexFormat.of().formatHex(random);
    // The server has no other switch for this. Without it, each small answer waits 40 ms.
    System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getAllByName(HOST)[0], 0), BACKLOG);
    // Unbounded, since a part of an upload waits for the one before. Lance bounds its own requests.
    server.setExecutor(Executors.newCachedThreadPool(Bridge::daemon));
    server.createContext("/", new Gate(secret, byBucket::get));
    server.start();
    storageOptions = optionsFor("http://" + HOST + ":" + server.getAddress().getPort(), secret);
  }

  /** Serves a table's folder as the calling thread's Hadoop user. */
  public static Mount mount(Path root, Supplier<Configuration> settings) throws IOException {
    Bridge bridge = instance();
    FileSystem files = HadoopClients.of(root, settings);
    return bridge.byOwner.computeIfAbsent(
        new Owner(UserGroupInformation.getCurrentUser(), root),
        owner -> bridge.newMount(owner, files));
  }

  private Mount newMount(Owner owner, FileSystem files) {
    String bucket = UUID.randomUUID().toString();
    Mount mount =
        new Mount(
            bucket, owner.user(), new ServedFolder(owner.root(), files, manifests), storageOptions);
    byBucket.put(bucket, mount);
    return mount;
  }

  private static synchronized Bridge instance() throws IOException {
    if (running == null) {
      // The server's own threads are daemons only if the one that starts them is.
      FutureTask<Bridge> start = new FutureTask<>(Bridge::new);
      daemon(start).start();
      try {
        running = start.get();
      } catch (ExecutionException e) {
        throw new IOException(
            "The loopback server through which Lance reaches HDFS could not start", e.getCause());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException();
      }
    }
    return running;
  }

  private static Map<String, String> optionsFor(String endpoint, String secret) {
    return Map.ofEntries(
        Map.entry("aws_endpoint", endpoint),
        Map.entry("aws_endpoint_url_s3", endpoint),
        Map.entry("aws_region", "loopback"),
        // The key's id is what a request carries in the clear, so it serves as the secret.
        Map.entry("aws_access_key_id", secret),
        Map.entry("aws_secret_access_key", secret),
        Map.entry("aws_virtual_hosted_style_request", "false"),
        Map.entry("aws_unsigned_payload", "true"),
        Map.entry("allow_http", "true"),
        // Naming a proxy is the only way to keep the client off the one in the environment.
        Map.entry("proxy_url", endpoint),
        Map.entry("proxy_excludes", HOST),
        // Hadoop has its own retries and limits. The server closes a connection after 30 idle
        // seconds.
        Map.entry("timeout", "3600s"),
        Map.entry("pool_idle_timeout", "10s"));
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "lance-hadoop-bridge");
    thread.setDaemon(true);
    return thread;
  }
}
