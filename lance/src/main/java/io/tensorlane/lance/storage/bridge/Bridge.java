package io.tensorlane.lance.storage.bridge;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.tensorlane.lance.storage.s3.S3Access;
import io.tensorlane.lance.storage.s3.S3Client;
import io.tensorlane.lance.storage.s3.S3Options;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/** This JVM's server, which starts on first use, and the tables that it serves. */
public final class Bridge {
  private static final String HOST = "127.0.0.1";
  private static final int CONNECTIONS = 1024;
  private static final int SECRET_BYTES = 24;
  private static final SecureRandom RANDOM = new SecureRandom();

  private static @Nullable Bridge running;

  private record Owner(UserGroupInformation user, Path root) {}

  private record Route(S3Client client, String key) {}

  private final IdleCache<Owner, Mount> byOwner = new IdleCache<>();
  private final IdleCache<String, Mount> byBucket = new IdleCache<>();
  private final IdleCache<Route, Forwarder> byRoute = new IdleCache<>();
  private final IdleCache<String, Forwarder> bySecret = new IdleCache<>();
  private final ManifestCache manifests = new ManifestCache();
  private final OpenFiles openFiles = new OpenFiles();
  private final String secret = newSecret();
  private final String endpoint;

  private Bridge() throws IOException, GeneralSecurityException {
    tuneServers();
    InetSocketAddress address = new InetSocketAddress(InetAddress.getAllByName(HOST)[0], 0);
    boolean tls = S3Options.forbidsHttp(System.getenv());
    HttpServer server =
        tls ? HttpsServer.create(address, CONNECTIONS) : HttpServer.create(address, CONNECTIONS);
    if (server instanceof HttpsServer secure) {
      secure.setHttpsConfigurator(new HttpsConfigurator(SelfSignedTls.context()));
    }
    // Unbounded, since a part of an upload waits for the one before. Lance bounds its own requests.
    server.setExecutor(Executors.newCachedThreadPool(Bridge::daemon));
    server.createContext("/", new AuthHandler(secret, byBucket::find, bySecret::find));
    server.start();
    endpoint = (tls ? "https://" : "http://") + HOST + ":" + server.getAddress().getPort();
  }

  /** The JDK's server has no other switches, and reads these when the JVM's first one starts. */
  public static void tuneServers() {
    // Without it, each small answer waits 40 ms.
    System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
    // It would close all but 200 unannounced, which a few scans in parallel exceed.
    System.getProperties()
        .putIfAbsent("sun.net.httpserver.maxIdleConnections", String.valueOf(CONNECTIONS));
  }

  /**
   * Serves a table's folder as the calling thread's Hadoop user, while the mount is referred to.
   */
  public static Mount mount(Path root, Supplier<Configuration> settings) throws IOException {
    Bridge bridge = instance();
    HadoopClients.Client client = HadoopClients.of(root, settings);
    Owner owner = new Owner(UserGroupInformation.getCurrentUser(), root);
    return bridge.byOwner.get(owner, () -> bridge.newMount(owner, client));
  }

  /**
   * Serves a table on S3, while the forwarder is referred to.
   *
   * @param spelled whether Lance's URLs can spell the key
   */
  public static Forwarder forward(S3Client client, S3Access access, String key, boolean spelled)
      throws IOException {
    Bridge bridge = instance();
    return bridge.byRoute.get(
        new Route(client, key), () -> bridge.newForwarder(client, access, key, spelled));
  }

  private Mount newMount(Owner owner, HadoopClients.Client client) {
    String bucket = UUID.randomUUID().toString();
    ServedFolder folder = new ServedFolder(owner.root(), client.files(), manifests, openFiles);
    Map<String, String> options = new HashMap<>(optionsFor(secret));
    // Hadoop has its own retries and limits.
    options.put("timeout", "3600s");
    return byBucket.get(
        bucket, () -> new Mount(bucket, owner.user(), client, folder, Map.copyOf(options)));
  }

  private Forwarder newForwarder(S3Client client, S3Access access, String key, boolean spelled) {
    String own = newSecret();
    Map<String, String> options = new HashMap<>(access.options());
    options.keySet().removeAll(S3Options.ENCRYPTION_KEYS);
    options.putAll(optionsFor(own));
    return bySecret.get(
        own, () -> new Forwarder(client, access.bucket(), key, spelled, Map.copyOf(options)));
  }

  private static String newSecret() {
    byte[] random = new byte[SECRET_BYTES];
    RANDOM.nextBytes(random);
    return HexFormat.of().formatHex(random);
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
            "The loopback server through which Lance reaches this table could not start",
            e.getCause());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException();
      }
    }
    return running;
  }

  /** Each canonical name that is given here is one that the environment cannot set. */
  private Map<String, String> optionsFor(String secret) {
    return Map.ofEntries(
        Map.entry("aws_endpoint", endpoint),
        Map.entry("aws_endpoint_url_s3", endpoint),
        Map.entry("aws_region", "loopback"),
        // The key's id is what a request carries in the clear, so it serves as the secret.
        Map.entry("aws_access_key_id", secret),
        Map.entry("aws_secret_access_key", secret),
        Map.entry("aws_virtual_hosted_style_request", "false"),
        Map.entry("aws_unsigned_payload", "true"),
        Map.entry("aws_session_token", ""),
        Map.entry("aws_skip_signature", "false"),
        Map.entry("aws_s3_express", "false"),
        Map.entry("aws_conditional_put", "etag"),
        // The bridge drops this header. It is the one kind that needs no other option.
        Map.entry("aws_server_side_encryption", "AES256"),
        Map.entry("http2_only", "false"),
        Map.entry("allow_http", "true"),
        Map.entry("allow_invalid_certificates", String.valueOf(endpoint.startsWith("https"))),
        // Naming a proxy is the only way to keep the client off the one in the environment.
        Map.entry("proxy_url", endpoint),
        Map.entry("proxy_excludes", HOST),
        // The server closes a connection after 30 idle seconds.
        Map.entry("pool_idle_timeout", "10s"));
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "lance-hadoop-bridge");
    thread.setDaemon(true);
    return thread;
  }
}
