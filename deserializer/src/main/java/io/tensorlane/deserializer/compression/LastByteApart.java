package io.tensorlane.deserializer.compression;

import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;

/**
 * Delivers a stream's last byte in a read of its own. zstd-jni takes a file for whole if any frame
 * ended during the last read, so without this a file cut soon after a frame would pass.
 */
final class LastByteApart extends BulkInputStream {
  private final PushbackInputStream in;

  LastByteApart(InputStream in) {
    this.in = new PushbackInputStream(in);
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    int read = in.read(target, offset, length);
    if (read <= 1) {
      return read;
    }
    in.unread(target[offset + read - 1]);
    return read - 1;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
