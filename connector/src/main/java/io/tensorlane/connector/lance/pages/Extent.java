package io.tensorlane.connector.lance.pages;

import io.tensorlane.connector.lance.store.StoredFile;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A stretch of a file. */
public record Extent(long position, long length) {
  ByteBuffer read(StoredFile file) throws IOException {
    byte[] bytes =
        length == 0 ? new byte[0] : file.from(position).readNBytes(Math.toIntExact(length));
    if (bytes.length < length) {
      throw new EOFException();
    }
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
