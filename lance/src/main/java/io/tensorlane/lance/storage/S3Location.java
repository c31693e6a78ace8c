package io.tensorlane.lance.storage;

import io.tensorlane.format.UsageException;
import io.tensorlane.lance.storage.bridge.Bridge;
import io.tensorlane.lance.storage.bridge.Forwarder;
import io.tensorlane.lance.storage.bridge.IdleCache;
import io.tensorlane.lance.storage.s3.Identity;
import io.tensorlane.lance.storage.s3.S3Access;
import io.tensorlane.lance.storage.s3.S3Client;
import io.tensorlane.lance.storage.s3.S3Config;
import io.tensorlane.lance.workaround.ObjectKeys;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A table on S3. Lance goes there itself where it can do so rightly, and else by the bridge. */
public final class S3Location implements TableLocation {
  private static final long serialVersionUID = 1L;

  private static final IdleCache<S3Access, Bucket> BUCKETS = new IdleCache<>();

  /** A bucket as this JVM reaches it. */
  private static final class Bucket {
    final S3Config config;
    private @Nullable S3Client client;
    volatile boolean probed;

    Bucket(S3Access access) {
      config = new S3Config(access, System.getenv());
    }

    synchronized S3Client client() {
      if (client == null) {
        client = new S3Client(config);
      }
      return client;
    }
  }

  private final String name;
  private final S3Access access;
  private final String key;
  private final List<String> unmet;

  /** Keeps the bridge serving. */
  private transient volatile @Nullable Forwarder forwarder;

  /** No write is allowed if there are unmet settings. */
  public S3Location(String name, S3Access access, String key, List<String> unmet) {
    this.name = name;
    this.access = access;
    this.key = key;
    this.unmet = List.copyOf(unmet);
  }

  /**
   * Lance stores a blank as {@code %20}, and Hadoop as a blank. This is the spelling under which
   * there is a table, or else any data, or else the preferred one.
   */
  public S3Location underExistingKey(boolean prefersLiteral) throws IOException {
    String escaped = ObjectKeys.inLance(key).orElse(key);
    if (escaped.equals(key)) {
      return this;
    }
    S3Location lances = new S3Location(name, access, escaped, unmet);
    if (bucket().config.obstacle().isPresent()) {
      return lances;
    }
    for (String part : List.of("_versions", "")) {
      for (S3Location candidate : List.of(this, lances)) {
        if (candidate.objects().holdsAny(part)) {
          return candidate;
        }
      }
    }
    return prefersLiteral ? this : lances;
  }

  /** The same place, for somebody else. */
  public S3Location as(Identity identity) {
    return new S3Location(
        name,
        new S3Access(access.bucket(), access.options(), identity, access.createHeaders()),
        key,
        unmet);
  }

  @Override
  public Address address() {
    Bucket bucket = bucket();
    boolean spelled = ObjectKeys.lanceCanSpell(key);
    if (spelled && bucket.config.suitsLance()) {
      return new Address("s3://" + access.bucket() + "/" + key, bucket.config.lanceOptions());
    }
    Optional<String> obstacle = bucket.config.obstacle();
    if (obstacle.isPresent()) {
      throw new UsageException(
          "%s cannot be reached with %s, because Lance's own client cannot take its name, credentials or encryption. Use a plain name and storage.* keys, and unset the AWS_* variables."
              .formatted(name, obstacle.get()));
    }
    try {
      Forwarder serving = Bridge.forward(bucket.client(), access, key, spelled);
      forwarder = serving;
      return new Address(serving.uri(), serving.storageOptions(), serving);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Optional<TableFolder> folder() {
    return bucket().config.obstacle().isPresent() ? Optional.empty() : Optional.of(objects());
  }

  @Override
  public void requireWritable() {
    if (!unmet.isEmpty()) {
      throw new UsageException(
          "Nothing was written to %s, because a Lance table cannot honour S3A's %s. Unset that for this bucket, or write elsewhere."
              .formatted(name, String.join(" and ", unmet)));
    }
    Bucket bucket = bucket();
    if (bucket.probed || bucket.config.endpoint().isEmpty() || folder().isEmpty()) {
      return;
    }
    try {
      if (objects().ignoresConditions()) {
        throw new UsageException(
            "Nothing was written to %s, because its store ignores If-None-Match, so that one of two racing commits could be lost. Use a store that has conditional PUT."
                .formatted(name));
      }
      bucket.probed = true;
    } catch (IOException e) {
      throw new UsageException(
          "Lance cannot reach '%s': %s".formatted(name, explain(String.valueOf(e.getMessage()))));
    }
  }

  @Override
  public String explain(String message) {
    Forwarder serving = forwarder;
    return Secrets.hide(
        serving == null ? message : serving.explain(message), bucket().config.lanceOptions());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof S3Location location
        && key.equals(location.key)
        && access.equals(location.access);
  }

  @Override
  public int hashCode() {
    return Objects.hash(access.bucket(), key);
  }

  @Override
  public String toString() {
    return name;
  }

  private S3Folder objects() {
    return new S3Folder(bucket().client(), key);
  }

  private Bucket bucket() {
    return BUCKETS.get(access, () -> new Bucket(access));
  }
}
