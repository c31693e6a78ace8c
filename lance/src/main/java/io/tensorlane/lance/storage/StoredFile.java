package io.tensorlane.lance.storage;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;

/** A file that is open for reading. */
public interface StoredFile extends Closeable {
  long size() throws IOException;

  /** The stream is not to be closed, and is valid until the next call. */
  InputStream from(long position) throws IOException;

  static StoredFile of(byte[] content) {
    return new StoredFile() {
      @Override
      public long size() {
        return content.length;
      }

      @Override
      public InputStream from(long position) throws IOException {
        InputStream bytes = new ByteArrayInputStream(content);
        bytes.skipNBytes(position);
        return bytes;
      }

      @Override
      public void close() {}
    };
  }
}
