package io.tensorlane.lance.storage.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tensorlane.lance.storage.s3.Identity;
import io.tensorlane.lance.storage.s3.S3Access;
import io.tensorlane.lance.storage.s3.S3Client;
import io.tensorlane.lance.storage.s3.S3Config;
import io.tensorlane.lance.storage.s3.S3Options;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ForwarderTest {
  private static final int AT_ONCE = 48;
  private static final int ROUNDS = 5;

  private final HttpClient lance = HttpClient.newHttpClient();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Phaser together = new Phaser(AT_ONCE);
  private final Set<InetSocketAddress> connections = ConcurrentHashMap.newKeySet();
  private HttpServer store;
  private Forwarder forwarder;

  @BeforeEach
  void startAStore() throws IOException {
    Bridge.tuneServers();
    store = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), AT_ONCE);
    store.setExecutor(threads);
    store.createContext("/", this::echoTheRange);
    store.start();
    Map<String, String> options =
        Map.of(
            S3Options.ENDPOINT, "http://127.0.0.1:" + store.getAddress().getPort(),
            S3Options.REGION, "us-east-1",
            S3Options.ALLOW_HTTP, "true");
    Identity keys =
        Identity.in(Map.of(S3Options.KEY_ID, "dummy", S3Options.SECRET, "dummy")).orElseThrow();
    S3Access access = new S3Access("bucket", options, keys, Map.of());
    forwarder = Bridge.forward(new S3Client(new S3Config(access, Map.of())), access, "t", true);
  }

  @AfterEach
  void stopTheStore() {
    together.forceTermination();
    store.stop(0);
    threads.shutdown();
  }

  @Test
  @Timeout(60)
  void rangesGoToTheStoreTogetherOverConnectionsThatLast() throws Exception {
    for (int round = 0; round < ROUNDS; round++) {
      List<CompletableFuture<HttpResponse<String>>> answers =
          IntStream.range(0, AT_ONCE)
              .mapToObj(at -> lance.sendAsync(get("bytes=0-" + at), BodyHandlers.ofString()))
              .toList();
      for (int at = 0; at < AT_ONCE; at++) {
        assertThat(answers.get(at).get().body()).isEqualTo("bytes=0-" + at);
      }
    }
    // A connection may come back to the pool just after the next request has looked.
    assertThat(connections).hasSizeBetween(AT_ONCE, 2 * AT_ONCE);
  }

  @Test
  void aRequestStartsNoThreadOfItsOwn() throws Exception {
    together.forceTermination();
    ThreadMXBean jvm = ManagementFactory.getThreadMXBean();
    long before = jvm.getTotalStartedThreadCount();
    for (int at = 0; at < 200; at++) {
      assertThat(lance.send(get("bytes=0-1"), BodyHandlers.ofString()).statusCode()).isEqualTo(206);
    }
    assertThat(jvm.getTotalStartedThreadCount() - before).isLessThan(100);
  }

  /** Answers only once all of a round have come. */
  private void echoTheRange(HttpExchange http) throws IOException {
    connections.add(http.getRemoteAddress());
    together.arriveAndAwaitAdvance();
    byte[] range = http.getRequestHeaders().getFirst("Range").getBytes(UTF_8);
    http.sendResponseHeaders(206, range.length);
    http.getResponseBody().write(range);
    http.close();
  }

  private HttpRequest get(String range) {
    Map<String, String> options = forwarder.storageOptions();
    return HttpRequest.newBuilder(URI.create(options.get("aws_endpoint") + "/bucket/t/data/file"))
        .header("Authorization", "Credential=" + options.get("aws_access_key_id") + "/")
        .header("Range", range)
        .build();
  }
}
