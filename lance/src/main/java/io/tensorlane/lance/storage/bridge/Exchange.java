package io.tensorlane.lance.storage.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One path-style S3 request, and its answer. */
final class Exchange {
  private static final int OK = 200;
  private static final int NO_BODY = -1;

  private final HttpExchange http;

  Exchange(HttpExchange http) {
    this.http = http;
  }

  String method() {
    return http.getRequestMethod();
  }

  String bucket() {
    return parts()[0];
  }

  /** Empty for a request about the bucket. */
  String key() {
    String[] parts = parts();
    return parts.length > 1 ? parts[1] : "";
  }

  /** As Lance's messages spell it. */
  String target() {
    return http.getRequestURI().toString();
  }

  Optional<String> header(String name) {
    return Optional.ofNullable(http.getRequestHeaders().getFirst(name));
  }

  /** By their names in lower case. */
  Map<String, String> headers() {
    Map<String, String> headers = new HashMap<>();
    http.getRequestHeaders()
        .forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), values.get(0)));
    return headers;
  }

  Optional<String> parameter(String name) {
    return Optional.ofNullable(parameters().get(name));
  }

  Map<String, String> parameters() {
    return Stream.of(Objects.requireNonNullElse(http.getRequestURI().getRawQuery(), "").split("&"))
        .filter(pair -> !pair.isEmpty())
        .map(pair -> pair.split("=", 2))
        .collect(
            Collectors.toMap(
                pair -> pair[0],
                pair -> pair.length > 1 ? URLDecoder.decode(pair[1], UTF_8) : "",
                (first, second) -> first));
  }

  /** Reading it fails if it ends before its stated length. */
  InputStream body() {
    return http.getRequestBody();
  }

  /** A client that is still sending would see a broken connection in place of the answer. */
  void discardBody() throws IOException {
    body().transferTo(OutputStream.nullOutputStream());
  }

  void setHeader(String name, String value) {
    http.getResponseHeaders().set(name, value);
  }

  void answer() throws IOException {
    http.sendResponseHeaders(OK, NO_BODY);
  }

  void answer(String xml) throws IOException {
    answer(OK, xml);
  }

  OutputStream startBody(int status, long length) throws IOException {
    http.sendResponseHeaders(status, length == 0 ? NO_BODY : length);
    return http.getResponseBody();
  }

  /** Throws if the answer has begun, so that the server breaks the connection. */
  void fail(int status, String message) throws IOException {
    if (http.getResponseCode() > 0) {
      throw new IOException(message);
    } else if (method().equals("HEAD")) {
      http.sendResponseHeaders(status, NO_BODY);
    } else {
      answer(status, Xml.element("Error", Xml.text("Message", message)));
    }
  }

  private void answer(int status, String xml) throws IOException {
    byte[] bytes = xml.getBytes(UTF_8);
    startBody(status, bytes.length).write(bytes);
  }

  private String[] parts() {
    String path = Objects.requireNonNullElse(http.getRequestURI().getPath(), "");
    return path.substring(path.startsWith("/") ? 1 : 0).split("/", 2);
  }
}
