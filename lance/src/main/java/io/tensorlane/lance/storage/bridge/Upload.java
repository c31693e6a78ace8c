package io.tensorlane.lance.storage.bridge;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * A multipart upload, whose parts go straight into the file in their order. Lance uploads only to
 * new names, which no version holds before its commit.
 */
final class Upload {
  private static final Duration MAX_WAIT = Duration.ofMinutes(30);

  private final ServedFolder folder;
  private final Path file;
  private final OutputStream out;
  private int parts;
  private @Nullable IOException failure;

  Upload(ServedFolder folder, Path file) throws IOException {
    this.folder = folder;
    this.file = file;
    this.out = folder.create(file);
  }

  /** Waits for the parts before this one, which are counted from 1. */
  synchronized void write(int number, InputStream part) throws IOException, InterruptedException {
    long start = System.nanoTime();
    while (failure == null
        && parts < number - 1
        && System.nanoTime() - start < MAX_WAIT.toNanos()) {
      wait(MAX_WAIT.toMillis());
    }
    try {
      requireParts(number - 1);
      part.transferTo(out);
      parts++;
    } catch (IOException e) {
      throw fail(e);
    } finally {
      notifyAll();
    }
  }

  synchronized void complete(int expectedParts) throws IOException {
    try {
      requireParts(expectedParts);
      out.close();
      folder.forget(file);
    } catch (IOException e) {
      throw fail(e);
    }
  }

  synchronized void abort() {
    fail(new IOException("The upload of " + file + " was cancelled"));
  }

  private void requireParts(int count) throws IOException {
    if (failure != null) {
      throw failure;
    } else if (parts != count) {
      throw new IOException(
          "The upload of %s has %d parts where %d are expected".formatted(file, parts, count));
    }
  }

  /** Removes the file, and gives the first failure. */
  private IOException fail(IOException cause) {
    if (failure != null) {
      return failure;
    }
    failure = cause;
    notifyAll();
    try {
      out.close();
    } catch (IOException e) {
      // A broken stream throws its first failure again.
      if (!e.equals(cause)) {
        cause.addSuppressed(e);
      }
    }
    folder.discard(file, cause);
    return cause;
  }
}
