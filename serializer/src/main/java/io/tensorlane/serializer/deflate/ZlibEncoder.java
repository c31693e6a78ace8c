package io.tensorlane.serializer.deflate;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.Deflater;

/** The JDK's zlib at its default level. */
final class ZlibEncoder implements Encoder, AutoCloseable {
  private final Deflater zlib = new Deflater(Deflater.DEFAULT_COMPRESSION, /* nowrap= */ true);
  private byte[] output = new byte[16 << 10];

  @Override
  public ByteBuffer encode(byte[] bytes, int start, int end, boolean last) {
    int window = Math.min(start, Matches.MAX_DISTANCE);
    zlib.reset();
    zlib.setDictionary(bytes, start - window, window);
    zlib.setInput(bytes, start, end - start);
    if (last) {
      zlib.finish();
    }
    int size = 0;
    // It is done when it leaves room unused.
    while ((size += zlib.deflate(output, size, output.length - size, Deflater.SYNC_FLUSH))
        == output.length) {
      output = Arrays.copyOf(output, 2 * size);
    }
    return ByteBuffer.wrap(output, 0, size);
  }

  @Override
  public void close() {
    zlib.end();
  }
}
