package io.tensorlane.lance.storage.s3;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/** Sends requests to one bucket, each signed with current credentials, and with its encryption. */
public final class S3Client {
  public static final String COPY_SOURCE = "x-amz-copy-source";

  private static final String SSE = "server-side-encryption";
  private static final Set<Integer> TRANSIENT = Set.of(408, 409, 429, 500, 502, 503, 504);
  private static final int ATTEMPTS = 8;
  private static final int TIMEOUT_SECONDS = 300;

  private final S3Config config;
  private final AwsCredentialsProvider credentials;
  private final AwsV4HttpSigner signer = AwsV4HttpSigner.create();
  private final HttpClient http;
  private @Nullable String region;

  public S3Client(S3Config config) {
    this.config = config;
    this.credentials = config.identity().provider();
    this.http = HttpClients.of(config);
    this.region = config.region().orElse(null);
  }

  public static String escape(String key) {
    return SdkHttpUtils.urlEncodeIgnoreSlashes(key);
  }

  /** Tries once. The caller closes the body. */
  public HttpResponse<InputStream> stream(S3Request request) throws IOException {
    HttpRequest signed = signed(request);
    try {
      // On up to two cores, sendAsync starts a thread for each request.
      return http.send(signed, BodyHandlers.ofInputStream());
    } catch (IOException e) {
      throw noAnswer(signed, e);
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  /** Tries again after a failure that may pass. */
  public HttpResponse<byte[]> send(S3Request request) throws IOException {
    for (int attempt = 1; ; attempt++) {
      HttpRequest signed = signed(request);
      try {
        HttpResponse<byte[]> answer = exchange(signed, BodyHandlers.ofByteArray());
        if (attempt == ATTEMPTS || !TRANSIENT.contains(answer.statusCode())) {
          return answer;
        }
      } catch (IOException e) {
        if (attempt == ATTEMPTS || Thread.currentThread().isInterrupted()) {
          throw e;
        }
      }
      try {
        Thread.sleep(ThreadLocalRandom.current().nextInt(50 << attempt));
      } catch (InterruptedException e) {
        throw interrupted();
      }
    }
  }

  private HttpRequest signed(S3Request request) throws IOException {
    SdkHttpRequest.Builder builder =
        SdkHttpRequest.builder()
            .method(SdkHttpMethod.fromValue(request.method()))
            .uri(
                URI.create(
                    bucketUrl() + (request.key().isEmpty() ? "" : "/" + escape(request.key()))));
    request.query().forEach(builder::putRawQueryParameter);
    request.headers().forEach(builder::putHeader);
    ownHeaders(request).forEach(builder::putHeader);
    AwsCredentials identity = currentCredentials();
    String signingRegion = region();
    SdkHttpRequest signed =
        signer
            .sign(
                signing ->
                    signing
                        .identity(identity)
                        .request(builder.build())
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                        .putProperty(AwsV4HttpSigner.REGION_NAME, signingRegion)
                        .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
                        .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, false)
                        .putProperty(AwsV4HttpSigner.PAYLOAD_SIGNING_ENABLED, false))
            .request();
    HttpRequest.Builder sent =
        HttpRequest.newBuilder(signed.getUri())
            .method(request.method(), request.body())
            .timeout(Duration.ofSeconds(TIMEOUT_SECONDS));
    signed.forEachHeader(
        (name, values) -> {
          if (!name.equalsIgnoreCase("host")) {
            values.forEach(value -> sent.header(name, value));
          }
        });
    return sent.build();
  }

  private AwsCredentials currentCredentials() throws AccessDeniedException {
    try {
      return credentials.resolveCredentials();
    } catch (RuntimeException e) {
      throw new AccessDeniedException("No credentials for S3: " + e.getMessage());
    }
  }

  private Map<String, String> ownHeaders(S3Request request) {
    Map<String, String> headers = new HashMap<>();
    if (config.isSet(S3Options.REQUEST_PAYER)) {
      headers.put("x-amz-request-payer", "requester");
    }
    if (request.createsObject()) {
      headers.putAll(config.access().createHeaders());
    }
    String kind = config.option(S3Options.ENCRYPTION).orElse("");
    if (kind.equals("sse-c") && !request.key().isEmpty() && !request.method().equals("DELETE")) {
      putCustomerKey(headers, "x-amz-" + SSE);
      if (request.headers().containsKey(COPY_SOURCE)) {
        putCustomerKey(headers, COPY_SOURCE + "-" + SSE);
      }
    } else if (!kind.isEmpty() && request.createsObject()) {
      headers.put("x-amz-" + SSE, kind);
      config
          .option(S3Options.KMS_KEY)
          .ifPresent(key -> headers.put("x-amz-" + SSE + "-aws-kms-key-id", key));
      if (config.option(S3Options.BUCKET_KEY).isPresent()) {
        headers.put(
            "x-amz-" + SSE + "-bucket-key-enabled",
            String.valueOf(config.isSet(S3Options.BUCKET_KEY)));
      }
    }
    return headers;
  }

  private void putCustomerKey(Map<String, String> headers, String prefix) {
    String key = config.option(S3Options.CUSTOMER_KEY).orElse("");
    headers.put(prefix + "-customer-algorithm", "AES256");
    headers.put(prefix + "-customer-key", key);
    headers.put(prefix + "-customer-key-md5", S3Request.md5(Base64.getDecoder().decode(key)));
  }

  /** As in Lance, an endpoint in the virtual-hosted style names the bucket itself. */
  private String bucketUrl() throws IOException {
    String bucket = config.access().bucket();
    boolean virtual = config.isSet(S3Options.VIRTUAL_HOSTED);
    Optional<String> endpoint = config.endpoint();
    if (endpoint.isPresent()) {
      return virtual ? endpoint.get() : endpoint.get() + "/" + bucket;
    }
    return virtual
        ? "https://%s.s3.%s.amazonaws.com".formatted(bucket, region())
        : "https://s3.%s.amazonaws.com/%s".formatted(region(), bucket);
  }

  private synchronized String region() throws IOException {
    if (region == null) {
      String bucket = config.access().bucket();
      HttpRequest question =
          HttpRequest.newBuilder(URI.create("https://s3.amazonaws.com/" + bucket))
              .method("HEAD", HttpRequest.BodyPublishers.noBody())
              .build();
      region =
          exchange(question, BodyHandlers.discarding())
              .headers()
              .firstValue("x-amz-bucket-region")
              .orElseThrow(
                  () ->
                      new AccessDeniedException(
                          "S3 knows no region for the bucket '%s'. Check its name, or give storage.region."
                              .formatted(bucket)));
    }
    return region;
  }

  /** A request's own timeout ends with the headers. This one covers the body. */
  private <T> HttpResponse<T> exchange(HttpRequest request, BodyHandler<T> body)
      throws IOException {
    Future<HttpResponse<T>> answer = http.sendAsync(request, body);
    try {
      return answer.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      answer.cancel(true);
      throw noAnswer(request, e.getCause() == null ? e : e.getCause());
    } catch (InterruptedException e) {
      answer.cancel(true);
      throw interrupted();
    }
  }

  private static IOException noAnswer(HttpRequest request, Throwable cause) {
    return new IOException(
        "%s gave no answer: %s".formatted(request.uri().getAuthority(), cause), cause);
  }

  private static InterruptedIOException interrupted() {
    Thread.currentThread().interrupt();
    return new InterruptedIOException();
  }
}
