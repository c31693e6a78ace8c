package io.tensorlane.lance.storage.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tensorlane.lance.storage.s3.S3Client;
import io.tensorlane.lance.storage.s3.S3Request;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.AccessDeniedException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Passes Lance's requests for a table on to S3 through our client, where Lance's own could not send
 * them as they should be.
 */
public final class Forwarder {
  private static final Pattern SENT_ON =
      Pattern.compile("range|if-.*|content-(type|md5)|x-amz-(checksum-.*|tagging|meta-.*)");
  private static final Pattern SENT_BACK =
      Pattern.compile("(?i)etag|last-modified|content-(range|type)|x-amz-(version-id|checksum-.*)");
  private static final Pattern NAME = Pattern.compile("(?s)<(Key|Prefix)>[^<]*</\\1>");
  private static final int BAD_GATEWAY = 502;
  private static final int CHUNK_BYTES = 256 << 10;

  private final S3Client client;
  private final String bucket;
  private final String key;

  /** The table's key for Lance: a stand-in, if its URLs cannot spell the true one. */
  private final String alias;

  private final Map<String, String> storageOptions;

  Forwarder(
      S3Client client, String bucket, String key, boolean spelled, Map<String, String> options) {
    this.client = client;
    this.bucket = bucket;
    this.key = key;
    // The same in every JVM, since the manifests of branches hold it.
    this.alias = spelled ? key : UUID.nameUUIDFromBytes(key.getBytes(UTF_8)).toString();
    this.storageOptions = options;
  }

  /** What Lance is to open. */
  public String uri() {
    return "s3://" + bucket + "/" + alias;
  }

  /** They hold this forwarder's secret. */
  public Map<String, String> storageOptions() {
    return storageOptions;
  }

  public String explain(String message) {
    return toStore(message);
  }

  void serve(Exchange request) throws IOException {
    try {
      if (!request.bucket().equals(bucket)) {
        throw new AccessDeniedException("The table refers to another bucket, " + request.bucket());
      }
      HttpResponse<InputStream> answer = client.stream(translate(request));
      try (InputStream body = answer.body()) {
        passBack(answer, body, request);
      }
    } catch (IOException | RuntimeException e) {
      request.discardBody();
      // Lance tries again after a 5xx, as it would after a broken connection.
      request.fail(
          e instanceof IOException && !(e instanceof AccessDeniedException)
              ? BAD_GATEWAY
              : Refusal.FORBIDDEN,
          String.valueOf(e.getMessage()));
    }
  }

  private S3Request translate(Exchange request) throws IOException {
    Map<String, String> query = new HashMap<>(request.parameters());
    query.replaceAll((name, value) -> toStore(value));
    Map<String, String> headers = request.headers();
    headers.keySet().removeIf(name -> !SENT_ON.matcher(name).matches());
    request
        .header(S3Client.COPY_SOURCE)
        .map(source -> alias.equals(key) ? source : source.replace(alias, S3Client.escape(key)))
        .ifPresent(source -> headers.put(S3Client.COPY_SOURCE, source));
    if (query.containsKey("delete")) {
      String keys = new String(request.body().readAllBytes(), UTF_8);
      return new S3Request("POST", "", query)
          .with(keys.replace(alias, Xml.escape(key)).getBytes(UTF_8));
    }
    long length = Long.parseLong(request.header("Content-Length").orElse("0"));
    return new S3Request(
        request.method(),
        toStore(request.key()),
        query,
        headers,
        length == 0
            ? BodyPublishers.noBody()
            : BodyPublishers.fromPublisher(
                BodyPublishers.ofInputStream(() -> unclosed(request.body())), length));
  }

  private void passBack(HttpResponse<InputStream> answer, InputStream body, Exchange request)
      throws IOException {
    int status = answer.statusCode();
    if (status >= 300) {
      request.discardBody();
      request.fail(status, Xml.reasonIn(body.readAllBytes()));
      return;
    }
    answer
        .headers()
        .map()
        .forEach(
            (name, values) -> {
              if (SENT_BACK.matcher(name).matches()) {
                request.setHeader(name, values.get(0));
              }
            });
    long length = answer.headers().firstValueAsLong("Content-Length").orElse(-1);
    if (request.method().equals("HEAD")) {
      request.setHeader("Content-Length", String.valueOf(length));
      request.answer();
    } else if (length < 0 || request.key().isEmpty()) {
      byte[] whole = request.key().isEmpty() ? toLance(body.readAllBytes()) : body.readAllBytes();
      request.startBody(status, whole.length).write(whole);
    } else {
      OutputStream out = request.startBody(status, length);
      byte[] chunk = new byte[(int) Math.min(CHUNK_BYTES, length + 1)];
      for (int count; (count = body.readNBytes(chunk, 0, chunk.length)) > 0; ) {
        out.write(chunk, 0, count);
      }
    }
  }

  /** What the store has not taken is still to be read before the answer. */
  private static InputStream unclosed(InputStream body) {
    return new FilterInputStream(body) {
      @Override
      public void close() {}
    };
  }

  private String toStore(String text) {
    return text.replace(alias, key);
  }

  /** Puts the stand-in into a listing. Stores differ in what they escape. */
  private byte[] toLance(byte[] xml) throws IOException {
    if (alias.equals(key)) {
      return xml;
    }
    Matcher names = NAME.matcher(new String(xml, UTF_8));
    StringBuilder changed = new StringBuilder();
    while (names.find()) {
      String name =
          Xml.texts(new ByteArrayInputStream(names.group().getBytes(UTF_8)), names.group(1)).get(0);
      String seen = name.startsWith(key) ? alias + name.substring(key.length()) : name;
      names.appendReplacement(changed, Matcher.quoteReplacement(Xml.text(names.group(1), seen)));
    }
    return names.appendTail(changed).toString().getBytes(UTF_8);
  }
}
