package io.tensorlane.deserializer.compression;

import io.tensorlane.format.MalformedDataException;
import io.tensorlane.format.UnfitDataException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells damage from trouble with storage. A failure of the decompressor becomes {@link
 * MalformedDataException}; a failure of the stream under it stays what it was, so that a network
 * error is retried by Spark and never skipped as bad data.
 */
public final class GuardedDecompression extends BulkInputStream {
  private final Storage storage;
  private final Decompression decompression;
  private final String label;
  private @Nullable InputStream content;

  private static final class Storage extends BulkInputStream {
    private final InputStream in;
    private @Nullable Exception failure;

    Storage(InputStream in) {
      this.in = in;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      try {
        return in.read(target, offset, length);
      } catch (IOException | RuntimeException e) {
        failure = e;
        throw e;
      }
    }
  }

  /** The caller remains the owner of {@code compressed}. */
  public GuardedDecompression(InputStream compressed, Decompression decompression, String label) {
    this.storage = new Storage(compressed);
    this.decompression = decompression;
    this.label = label;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    try {
      if (content == null) {
        content = decompression.open(storage);
      }
      return content.read(target, offset, length);
    } catch (IOException | RuntimeException e) {
      // Decompressors share no exception type, and some fail on bad data with unchecked ones.
      if (storage.failure != null || e instanceof UnfitDataException) {
        throw e;
      }
      throw new MalformedDataException(
          e instanceof EOFException
              ? "the file is truncated: it ends inside its %s data.".formatted(label)
              : "the %s data is damaged or truncated: %s.".formatted(label, e.getMessage()));
    }
  }

  @Override
  public void close() throws IOException {
    if (content != null) {
      content.close();
    }
  }
}
