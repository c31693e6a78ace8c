package io.tensorlane.lance.storage.bridge;

import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Keeps files that never change open for a short while, so that one request to the NameNode serves
 * all of Lance's reads of a file.
 */
public final class OpenFiles {
  /** Counted from the opening, so this is how late another process's delete can be noticed. */
  public static final Duration LIFETIME = Duration.ofSeconds(5);

  static final int MAX_FILES = 256;

  /** A client is one user's, so nobody reads through another's stream. */
  private record Key(FileSystem client, Path path) {}

  private final Executor afterLifetime;

  /** The oldest comes first. */
  private final Map<Key, OpenFile> kept = new LinkedHashMap<>();

  OpenFiles() {
    this(
        CompletableFuture.delayedExecutor(
            LIFETIME.toMillis(), TimeUnit.MILLISECONDS, Runnable::run));
  }

  OpenFiles(Executor afterLifetime) {
    this.afterLifetime = afterLifetime;
  }

  /** For positioned reads only. */
  OpenFile reuse(FileSystem client, Path path) throws IOException {
    return open(new Key(client, path), /* anew= */ false);
  }

  /** Sees the file as it is now, and so do the calls of {@link #reuse} that follow. */
  OpenFile openAnew(FileSystem client, Path path) throws IOException {
    return open(new Key(client, path), /* anew= */ true);
  }

  /** By its name and for all users, since viewfs gives a file more than one path. */
  void forget(Path file) {
    dropAll(key -> key.path().getName().equals(file.getName()));
  }

  void forgetAll() {
    dropAll(key -> true);
  }

  private OpenFile open(Key key, boolean anew) throws IOException {
    OpenFile entry;
    OpenFile own;
    // The entry comes before the opening, so that a delete in between removes it.
    synchronized (this) {
      OpenFile known = kept.get(key);
      entry = known == null || anew ? add(key) : known;
      own = entry.share();
    }
    try {
      own.connect();
    } catch (IOException | RuntimeException e) {
      drop(key, entry);
      own.close();
      throw e;
    }
    if (!own.readsInParallel()) {
      drop(key, entry);
    }
    return own;
  }

  private synchronized OpenFile add(Key key) {
    drop(key);
    if (kept.size() == MAX_FILES) {
      drop(kept.keySet().iterator().next());
    }
    OpenFile entry = new OpenFile(key.client(), key.path());
    kept.put(key, entry);
    afterLifetime.execute(() -> drop(key, entry));
    return entry;
  }

  private synchronized void dropAll(Predicate<Key> stale) {
    List<Key> keys = kept.keySet().stream().filter(stale).toList();
    keys.forEach(this::drop);
  }

  private synchronized void drop(Key key) {
    OpenFile entry = kept.remove(key);
    if (entry != null) {
      entry.close();
    }
  }

  private synchronized void drop(Key key, OpenFile entry) {
    kept.remove(key, entry);
    entry.close();
  }
}
