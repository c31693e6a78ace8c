package io.tensorlane.lance.catalog;

import io.tensorlane.lance.LanceException;
import io.tensorlane.lance.jni.ArrowMemory;
import io.tensorlane.lance.storage.bridge.IdleCache;
import io.tensorlane.lance.storage.s3.Identity;
import io.tensorlane.lance.storage.s3.S3Options;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.ReadOptions;
import org.lance.Session;
import org.lance.namespace.LanceNamespace;
import org.lance.namespace.model.DescribeTableRequest;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;

/**
 * A table in a catalog's server. As an identity it has the credentials that the server hands out.
 *
 * @param managed whether the server keeps its versions, so that commits go through it
 */
public record CatalogEntry(NamespaceClient server, List<String> id, boolean managed)
    implements Identity {
  static final String EXPIRY = "expires_at_millis";

  private static final Duration MOST_MARGIN = Duration.ofMinutes(5);
  private static final IdleCache<CatalogEntry, AtomicReference<@Nullable Lease>> LEASES =
      new IdleCache<>();

  private record Lease(Map<String, String> options, long renewAtMillis) {}

  /** The options with those that the server hands out now. */
  public Map<String, String> renewed(Map<String, String> options) {
    Map<String, String> all = new HashMap<>(options);
    all.putAll(vended());
    return all;
  }

  @Override
  public AwsCredentialsProvider provider() {
    return () ->
        Identity.in(S3Options.canonical(vended()))
            .orElseThrow(
                () ->
                    new LanceException(
                        "The catalog no longer hands out credentials for %s.".formatted(this)))
            .provider()
            .resolveCredentials();
  }

  public void route(CommitBuilder commit) {
    if (managed) {
      commit.namespaceClient(server.connect()).tableId(id).namespaceClientManagedVersioning(true);
    }
  }

  /** The SDK's public way would ask the server for the address, which may be one of the bridge. */
  public Dataset open(String uri, ReadOptions options) {
    try {
      Method open =
          Dataset.class.getDeclaredMethod(
              "open",
              BufferAllocator.class,
              boolean.class,
              String.class,
              ReadOptions.class,
              Map.class,
              Session.class,
              LanceNamespace.class,
              List.class,
              boolean.class);
      open.setAccessible(true);
      return (Dataset)
          open.invoke(
              null,
              ArrowMemory.root(),
              false,
              uri,
              options,
              Map.of(),
              null,
              server.connect(),
              id,
              managed);
    } catch (InvocationTargetException e) {
      throw e.getTargetException() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e.getTargetException().getMessage(), e);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  @Override
  public String toString() {
    return String.join(".", id);
  }

  /** They are renewed once half their time is over, or five minutes before their end. */
  private Map<String, String> vended() {
    AtomicReference<@Nullable Lease> known = LEASES.get(this, AtomicReference::new);
    Lease lease = known.get();
    long now = System.currentTimeMillis();
    if (lease == null || now >= lease.renewAtMillis) {
      Map<String, String> options =
          Objects.requireNonNullElse(
              new Namespaces(server)
                  .call(
                      "describe the table " + this,
                      client ->
                          client.describeTable(
                              new DescribeTableRequest().id(id).vendCredentials(true)))
                  .getStorageOptions(),
              Map.of());
      long end = Long.parseLong(options.getOrDefault(EXPIRY, Long.toString(Long.MAX_VALUE)));
      lease = new Lease(options, end - Math.min(MOST_MARGIN.toMillis(), (end - now) / 2));
      known.set(lease);
    }
    return lease.options;
  }
}
