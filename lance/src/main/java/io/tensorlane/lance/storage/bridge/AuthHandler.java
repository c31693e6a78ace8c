package io.tensorlane.lance.storage.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.PrivilegedExceptionAction;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.security.AccessControlException;
import org.jspecify.annotations.Nullable;

/**
 * Lets in the requests that have the secret, runs them as the table's user, and answers failures.
 */
final class AuthHandler implements HttpHandler {
  private static final Pattern CREDENTIAL = Pattern.compile("Credential=([^/]*)/");

  private final byte[] secret;
  private final Function<String, @Nullable Mount> mounts;
  private final Function<String, @Nullable Forwarder> forwarders;

  AuthHandler(
      String secret,
      Function<String, @Nullable Mount> mounts,
      Function<String, @Nullable Forwarder> forwarders) {
    this.forwarders = forwarders;
    this.secret = secret.getBytes(UTF_8);
    this.mounts = mounts;
  }

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    Exchange request = new Exchange(exchange);
    Matcher credential = CREDENTIAL.matcher(request.header("Authorization").orElse(""));
    String given = credential.find() ? credential.group(1) : "";
    boolean keyNamesBucket =
        request.bucket().equals(Mount.OWN_BUCKET) && given.length() > secret.length;
    int end = keyNamesBucket ? secret.length : given.length();
    Mount mount =
        MessageDigest.isEqual(secret, given.substring(0, end).getBytes(UTF_8))
            ? mounts.apply(keyNamesBucket ? given.substring(end) : request.bucket())
            : null;
    Forwarder forwarder = forwarders.apply(given);
    if (mount != null) {
      serve(request, mount);
    } else if (forwarder != null) {
      forwarder.serve(request);
    } else {
      request.fail(Refusal.FORBIDDEN, "Access denied");
    }
    exchange.close();
  }

  private static void serve(Exchange request, Mount mount) throws IOException {
    try {
      mount
          .user()
          .doAs(
              (PrivilegedExceptionAction<Boolean>)
                  () -> {
                    new S3Operations(request, mount).run();
                    return true;
                  });
    } catch (IOException | RuntimeException | InterruptedException e) {
      // Hadoop appends the NameNode's stack trace.
      String message =
          Objects.requireNonNullElse(e.getMessage(), e.toString()).lines().findFirst().orElse("");
      int status = statusOf(e);
      if (status != Refusal.NOT_FOUND && status != Refusal.EXISTS) {
        mount.remember(
            request.target(),
            e instanceof Refusal ? message : e.getClass().getSimpleName() + ": " + message);
      }
      request.discardBody();
      request.fail(status, message);
    }
  }

  /**
   * Never 5xx, on which Lance would repeat a request that Hadoop has retried already, and that may
   * have landed.
   */
  private static int statusOf(Exception failure) {
    if (failure instanceof Refusal refusal) {
      return refusal.status;
    } else if (failure instanceof FileNotFoundException) {
      return Refusal.NOT_FOUND;
    }
    return failure instanceof AccessControlException ? Refusal.FORBIDDEN : Refusal.BAD_REQUEST;
  }
}
