package io.tensorlane.lance.snapshot;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.jni.MemoryBudget;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The versions that this JVM keeps open for its tasks to share: all in use, and a few idle ones.
 */
public final class SharedVersions {
  private static final int MAX_IDLE = 4;
  private static final long WEIGHING_NANOS = 1_000_000_000;

  /** The least recently used comes first. */
  private static final Map<TableVersion, Shared> VERSIONS = new LinkedHashMap<>(16, 0.75f, true);

  private static long lastWeighed = System.nanoTime();

  private static final class Shared {
    int users;
    volatile @Nullable OpenVersion open;
  }

  /** One reader's hold on a version, which it must not change. */
  public static final class Lease implements AutoCloseable {
    public final OpenVersion version;

    /** Whether the version was not yet open in this JVM. */
    public final boolean opened;

    private final Shared shared;

    private Lease(Shared shared, TableVersion wanted) {
      this.shared = shared;
      // Not under the lock of all, so that a slow table holds up no other.
      synchronized (shared) {
        opened = shared.open == null;
        version = Objects.requireNonNullElseGet(shared.open, wanted::open);
        shared.open = version;
      }
    }

    @Override
    public void close() {
      release(shared);
    }
  }

  private SharedVersions() {}

  public static Lease lease(TableVersion version) {
    Shared shared = acquire(version);
    Lease lease = null;
    try {
      lease = new Lease(shared, version);
      return lease;
    } finally {
      if (lease == null) {
        release(shared);
      }
    }
  }

  /** Something that holds for a version, which is looked up once for as long as that stays open. */
  public static <T> T cached(TableVersion version, Object key, Function<OpenVersion, T> lookUp) {
    try (Lease lease = lease(version)) {
      return lease.version.cached(key, () -> lookUp.apply(lease.version));
    }
  }

  /** The number of leases. */
  public static synchronized int users() {
    return VERSIONS.values().stream().mapToInt(shared -> shared.users).sum();
  }

  public static synchronized int size() {
    return VERSIONS.size();
  }

  private static synchronized Shared acquire(TableVersion version) {
    Shared shared = VERSIONS.computeIfAbsent(version, absent -> new Shared());
    shared.users++;
    return shared;
  }

  private static synchronized void release(Shared released) {
    released.users--;
    List<Shared> idle = VERSIONS.values().stream().filter(shared -> shared.users == 0).toList();
    // Adding up the caches takes a walk through all their entries.
    boolean weighs = idle.size() > 1 && System.nanoTime() - lastWeighed > WEIGHING_NANOS;
    lastWeighed = weighs ? System.nanoTime() : lastWeighed;
    // The last is likely to be used again at once, and the SDK holds it to the budget.
    for (int i = 0; i < idle.size() - 1; i++) {
      if (idle.size() - i <= MAX_IDLE && (!weighs || cachedBytes() <= MemoryBudget.cacheBytes())) {
        break;
      }
      VERSIONS.values().remove(idle.get(i));
      Optional.ofNullable(idle.get(i).open).ifPresent(OpenVersion::close);
    }
  }

  private static long cachedBytes() {
    return VERSIONS.values().stream()
        .flatMap(shared -> Stream.ofNullable(shared.open))
        .mapToLong(OpenVersion::cachedBytes)
        .sum();
  }
}
