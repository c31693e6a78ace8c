package io.tensorlane.deserializer.compression;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.tensorlane.format.tfrecord.Compression;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;

/** Opens the uncompressed content of a stream. Closing the result closes the stream. */
@FunctionalInterface
public interface Decompression {
  InputStream open(InputStream compressed) throws IOException;

  /** Each of these reads every member of a concatenated file, and fails on a cut one. */
  static Decompression of(Compression compression) {
    return switch (compression) {
      case NONE -> in -> in;
      case GZIP -> DeflateMembers::gzip;
      case ZLIB -> DeflateMembers::zlib;
      case ZSTD -> ZstdInputStreamNoFinalizer::new;
      case BZIP2 -> in -> new BZip2CompressorInputStream(new BufferedInputStream(in), true);
      case TENSORFLOW_SNAPPY ->
          in -> new BlockStream(in, Block::snappy, BlockStream.Framing.TENSORFLOW);
      case HADOOP_SNAPPY -> in -> new BlockStream(in, Block::snappy, BlockStream.Framing.HADOOP);
      case HADOOP_LZ4 -> in -> new BlockStream(in, Block::lz4, BlockStream.Framing.HADOOP);
    };
  }
}
