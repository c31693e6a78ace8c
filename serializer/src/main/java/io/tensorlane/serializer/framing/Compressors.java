package io.tensorlane.serializer.framing;

import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import io.tensorlane.serializer.deflate.Container;
import io.tensorlane.serializer.deflate.DeflateStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;

/** The compressed streams that need no Hadoop codec. Closing one closes the stream under it. */
public final class Compressors {
  private static final int OUTPUT_BYTES = 64 << 10;

  private Compressors() {}

  /**
   * With the default level and strategy of {@link Deflater}, this and zlib use the fast encoder.
   */
  public static OutputStream gzip(OutputStream out, int level, int strategy) throws IOException {
    if (isDefault(level, strategy)) {
      return new DeflateStream(out, Container.GZIP);
    }
    return new GZIPOutputStream(out, OUTPUT_BYTES) {
      {
        def.setLevel(level);
        def.setStrategy(strategy);
      }
    };
  }

  public static OutputStream zlib(OutputStream out, int level, int strategy) throws IOException {
    if (isDefault(level, strategy)) {
      return new DeflateStream(out, Container.ZLIB);
    }
    Deflater deflater = new Deflater(level);
    deflater.setStrategy(strategy);
    return new DeflaterOutputStream(out, deflater, OUTPUT_BYTES) {
      @Override
      public void close() throws IOException {
        try {
          super.close();
        } finally {
          def.end();
        }
      }
    };
  }

  public static OutputStream zstd(OutputStream out, int level) throws IOException {
    return new ZstdOutputStreamNoFinalizer(out, level);
  }

  private static boolean isDefault(int level, int strategy) {
    return level == Deflater.DEFAULT_COMPRESSION && strategy == Deflater.DEFAULT_STRATEGY;
  }
}
