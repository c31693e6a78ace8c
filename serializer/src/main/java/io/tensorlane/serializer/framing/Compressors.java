package io.tensorlane.serializer.framing;

import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;

/** The compressed streams that need no Hadoop codec. Closing one closes the stream under it. */
public final class Compressors {
  private static final int OUTPUT_BYTES = 64 << 10;

  private Compressors() {}

  public static OutputStream gzip(OutputStream out, int level) throws IOException {
    return new GZIPOutputStream(out, OUTPUT_BYTES) {
      {
        def.setLevel(level);
      }
    };
  }

  public static OutputStream zlib(OutputStream out, int level) {
    return new DeflaterOutputStream(out, new Deflater(level), OUTPUT_BYTES) {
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
}
