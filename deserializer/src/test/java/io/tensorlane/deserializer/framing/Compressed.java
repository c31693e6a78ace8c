package io.tensorlane.deserializer.framing;

import com.github.luben.zstd.ZstdOutputStream;
import io.tensorlane.format.tfrecord.Compression;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.util.ReflectionUtils;
import org.xerial.snappy.Snappy;

/** Files compressed by each format's own library. */
final class Compressed {
  private Compressed() {}

  /** Only Hadoop's block codecs need their suffix. */
  static TestFile file(Compression compression, byte[] content) {
    String suffix =
        Map.of(Compression.HADOOP_SNAPPY, ".snappy", Compression.HADOOP_LZ4, ".lz4")
            .getOrDefault(compression, "");
    return new TestFile("shard" + suffix, content);
  }

  static byte[] compress(Compression compression, byte[] plain) throws IOException {
    if (compression == Compression.TENSORFLOW_SNAPPY && plain.length > 0) {
      byte[] block = Snappy.compress(plain);
      return ByteBuffer.allocate(4 + block.length).putInt(block.length).put(block).array();
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (OutputStream compressor =
        switch (compression) {
          case NONE, TENSORFLOW_SNAPPY -> out;
          case GZIP -> new GZIPOutputStream(out);
          case ZLIB -> new DeflaterOutputStream(out);
          case ZSTD -> new ZstdOutputStream(out);
          case BZIP2 -> new BZip2CompressorOutputStream(out, 1);
          case HADOOP_SNAPPY ->
              ReflectionUtils.newInstance(SnappyCodec.class, new Configuration(false))
                  .createOutputStream(out);
          case HADOOP_LZ4 ->
              ReflectionUtils.newInstance(Lz4Codec.class, new Configuration(false))
                  .createOutputStream(out);
        }) {
      compressor.write(plain);
    }
    return out.toByteArray();
  }
}
