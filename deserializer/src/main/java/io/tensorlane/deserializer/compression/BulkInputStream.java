package io.tensorlane.deserializer.compression;

import java.io.IOException;
import java.io.InputStream;

/** A stream that is read in bulk. */
public abstract class BulkInputStream extends InputStream {
  protected BulkInputStream() {}

  @Override
  public abstract int read(byte[] target, int offset, int length) throws IOException;

  @Override
  public final int read() throws IOException {
    byte[] one = new byte[1];
    return readNBytes(one, 0, 1) == 1 ? one[0] & 0xff : -1;
  }
}
