package io.tensorlane.deserializer.compression;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.jspecify.annotations.Nullable;

/** Decompresses bzip2, and unlike the library's bulk read delivers all that precedes a fault. */
final class Bzip2Members extends BulkInputStream {
  private final InputStream content;
  private @Nullable IOException pendingFault;

  Bzip2Members(InputStream in) throws IOException {
    content =
        new BZip2CompressorInputStream(
            new BufferedInputStream(in), /* decompressConcatenated= */ true);
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    int count = 0;
    try {
      for (int next;
          pendingFault == null && count < length && (next = content.read()) >= 0;
          count++) {
        target[offset + count] = (byte) next;
      }
    } catch (IOException e) {
      pendingFault = e;
    }
    if (count == 0 && pendingFault != null) {
      throw pendingFault;
    }
    return count == 0 && length > 0 ? -1 : count;
  }

  @Override
  public void close() throws IOException {
    content.close();
  }
}
