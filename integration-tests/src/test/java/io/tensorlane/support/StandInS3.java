package io.tensorlane.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tensorlane.lance.storage.bridge.Bridge;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One bucket in memory and a token service, on loopback. It checks no signature, but shows each
 * request, and fails those that a test picks.
 */
public final class StandInS3 implements AutoCloseable {
  /** The key is empty for the bucket. Headers are in lower case. */
  public record Request(
      String method, String key, Map<String, String> query, Map<String, String> headers) {
    public String keyId() {
      return header("authorization").replaceFirst(".*Credential=([^/]*)/.*", "$1");
    }

    public String header(String name) {
      return headers.getOrDefault(name, "");
    }

    public boolean creates() {
      return query.containsKey("uploads") || (method.equals("PUT") && query.isEmpty());
    }

    public boolean commits() {
      return method.equals("PUT") && key.endsWith(".manifest");
    }
  }

  /** Small, so that most listings have several pages. */
  private static final int PAGE = 3;

  public final NavigableMap<String, byte[]> objects = new ConcurrentSkipListMap<>();
  public final List<Request> requests = new CopyOnWriteArrayList<>();

  /** The query of each is its form. */
  public final List<Request> roleRequests = new CopyOnWriteArrayList<>();

  /** A status to answer with in place of the store, or 0. */
  public volatile ToIntFunction<Request> fault = request -> 0;

  public volatile boolean ignoresConditions;

  /** The id of the keys that the token service hands out, each time about to expire. */
  public volatile String roleKey = "role-1";

  private final NavigableMap<String, byte[]> parts = new TreeMap<>();
  private final HttpServer server;

  public StandInS3() throws IOException {
    Bridge.tuneServers();
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::handle);
    server.start();
  }

  public int port() {
    return server.getAddress().getPort();
  }

  public String endpoint() {
    return "http://127.0.0.1:" + port();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void handle(HttpExchange http) throws IOException {
    byte[] body = http.getRequestBody().readAllBytes();
    String path = http.getRequestURI().getPath();
    Map<String, String> headers = new HashMap<>();
    http.getRequestHeaders()
        .forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), values.get(0)));
    if (path.equals("/")) {
      roleRequests.add(new Request("POST", "", form(new String(body, UTF_8)), headers));
      answer(http, 200, role());
      return;
    }
    Request request =
        new Request(
            http.getRequestMethod(),
            path.replaceFirst("/[^/]*/?", ""),
            form(Objects.requireNonNullElse(http.getRequestURI().getRawQuery(), "")),
            headers);
    requests.add(request);
    int status = fault.applyAsInt(request);
    if (status != 0) {
      // S3 quotes the headers of a request whose signature it refuses.
      String code = status == 409 ? "ConditionalRequestConflict" : "Refused";
      answer(http, status, xml("Error", xml("Code", code), xml("CanonicalRequest", headers)));
    } else {
      http.getResponseHeaders().set("ETag", "\"" + request.key().hashCode() + "\"");
      serve(http, request, body);
    }
  }

  private void serve(HttpExchange http, Request request, byte[] body) throws IOException {
    String key = request.key();
    if (request.query().containsKey("list-type")) {
      answer(http, 200, list(request.query()));
    } else if (request.query().containsKey("delete")) {
      StringBuilder deleted = new StringBuilder();
      Pattern.compile("<Key>(.*?)</Key>")
          .matcher(new String(body, UTF_8))
          .results()
          .forEach(
              name -> {
                objects.remove(name.group(1));
                deleted.append(xml("Deleted", name.group()));
              });
      answer(http, 200, xml("DeleteResult", deleted));
    } else if (request.query().containsKey("uploads")) {
      answer(http, 200, xml("InitiateMultipartUploadResult", xml("UploadId", "upload")));
    } else if (request.query().containsKey("partNumber")) {
      parts.put(key + "/" + (10000 + Integer.parseInt(request.query().get("partNumber"))), body);
      answer(http, 200, "");
    } else if (request.method().equals("POST")) {
      ByteArrayOutputStream whole = new ByteArrayOutputStream();
      parts.subMap(key + "/", key + "0").values().forEach(whole::writeBytes);
      objects.put(key, whole.toByteArray());
      answer(http, 200, xml("CompleteMultipartUploadResult", xml("ETag", "whole")));
    } else if (request.method().equals("PUT")) {
      boolean kept =
          !ignoresConditions
              && request.header("if-none-match").equals("*")
              && objects.containsKey(key);
      if (!kept) {
        objects.put(key, body);
      }
      answer(http, kept ? 412 : 200, "");
    } else if (request.method().equals("DELETE")) {
      objects.remove(key);
      answer(http, 204, "");
    } else if (objects.containsKey(key)) {
      read(http, objects.get(key), request.header("range"));
    } else {
      answer(http, 404, xml("Error", xml("Code", "NoSuchKey")));
    }
  }

  private static void read(HttpExchange http, byte[] content, String range) throws IOException {
    http.getResponseHeaders().set("Last-Modified", "Mon, 01 Jan 2024 00:00:00 GMT");
    if (range.isEmpty()) {
      answer(http, 200, content);
      return;
    }
    String[] ends = range.substring("bytes=".length()).split("-", -1);
    int size = content.length;
    int start =
        ends[0].isEmpty()
            ? Math.max(0, size - Integer.parseInt(ends[1]))
            : Integer.parseInt(ends[0]);
    int end =
        ends[0].isEmpty() || ends[1].isEmpty()
            ? size
            : Math.min(size, Integer.parseInt(ends[1]) + 1);
    http.getResponseHeaders()
        .set("Content-Range", "bytes %d-%d/%d".formatted(start, end - 1, size));
    answer(http, start >= size ? 416 : 206, Arrays.copyOfRange(content, start, end));
  }

  private String list(Map<String, String> query) {
    String prefix = query.getOrDefault("prefix", "");
    String after = query.getOrDefault("continuation-token", query.getOrDefault("start-after", ""));
    List<String> names =
        objects.keySet().stream()
            .filter(key -> key.startsWith(prefix))
            .map(
                key -> {
                  int slash =
                      query.containsKey("delimiter") ? key.indexOf('/', prefix.length()) : -1;
                  return slash < 0 ? key : key.substring(0, slash + 1);
                })
            .distinct()
            .filter(name -> name.compareTo(after) > 0)
            .toList();
    StringBuilder page = new StringBuilder();
    for (String name : names.subList(0, Math.min(PAGE, names.size()))) {
      page.append(
          objects.containsKey(name)
              ? xml(
                  "Contents",
                  xml("Key", name),
                  xml("Size", objects.get(name).length),
                  xml("LastModified", "2024-01-01T00:00:00Z"))
              : xml("CommonPrefixes", xml("Prefix", name)));
    }
    return xml(
        "ListBucketResult",
        page,
        names.size() > PAGE ? xml("NextContinuationToken", names.get(PAGE - 1)) : "");
  }

  private String role() {
    String keys =
        xml(
            "Credentials",
            xml("AccessKeyId", roleKey),
            xml("SecretAccessKey", "role-secret"),
            xml("SessionToken", "token-of-" + roleKey),
            xml("Expiration", Instant.now().plusSeconds(30)));
    return xml("AssumeRoleResponse", xml("AssumeRoleResult", keys));
  }

  private static Map<String, String> form(String text) {
    Map<String, String> fields = new HashMap<>();
    Stream.of(text.split("&"))
        .filter(field -> !field.isEmpty())
        .map(field -> field.split("=", 2))
        .forEach(
            pair -> fields.put(pair[0], pair.length > 1 ? URLDecoder.decode(pair[1], UTF_8) : ""));
    return fields;
  }

  private static String xml(String name, Object... content) {
    return Stream.of(content).map(String::valueOf).reduce("<" + name + ">", String::concat)
        + ("</" + name + ">");
  }

  private static void answer(HttpExchange http, int status, String text) throws IOException {
    answer(http, status, text.getBytes(UTF_8));
  }

  private static void answer(HttpExchange http, int status, byte[] body) throws IOException {
    boolean head = http.getRequestMethod().equals("HEAD");
    if (head) {
      http.getResponseHeaders().set("Content-Length", String.valueOf(body.length));
    }
    http.sendResponseHeaders(status, head || body.length == 0 ? -1 : body.length);
    if (!head && body.length > 0) {
      http.getResponseBody().write(body);
    }
    http.close();
  }
}
