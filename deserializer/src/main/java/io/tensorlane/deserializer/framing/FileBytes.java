package io.tensorlane.deserializer.framing;

import io.tensorlane.deserializer.compression.BulkInputStream;
import io.tensorlane.deserializer.compression.Decompression;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** One open file, on whatever file system. */
public interface FileBytes extends Closeable {
  /** The path, for messages and for the rules that go by a file's name. */
  String path();

  long length();

  /** Reads at least one byte and at most {@code length}, or gives -1 at the end. */
  int read(long position, byte[] target, int offset, int length) throws IOException;

  /** A codec of the environment that claims this file's suffix. */
  default Optional<Decompression> codecBySuffix() {
    return Optional.empty();
  }

  /**
   * The bytes from a position up to {@link #length}. Streams of one file do not disturb each other.
   */
  default InputStream streamFrom(long start) {
    return new BulkInputStream() {
      private long position = start;

      @Override
      public int read(byte[] target, int offset, int length) throws IOException {
        if (position >= length()) {
          return -1;
        }
        int wanted = (int) Math.min(length, length() - position);
        int read = FileBytes.this.read(position, target, offset, wanted);
        if (read < 0) {
          throw new IOException(
              "%s ends at byte %d, but was listed with %d bytes. It has changed since the query was planned: load it again."
                  .formatted(path(), position, length()));
        }
        position += read;
        return read;
      }
    };
  }
}
