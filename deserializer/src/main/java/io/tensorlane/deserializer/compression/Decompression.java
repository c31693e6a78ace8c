package io.tensorlane.deserializer.compression;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.tensorlane.format.tfrecord.Compression;
import java.io.IOException;
import java.io.InputStream;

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
      case ZSTD -> in -> new ZstdInputStreamNoFinalizer(new LastByteApart(in));
      case BZIP2 -> Bzip2Members::new;
      case TENSORFLOW_SNAPPY ->
          in -> new BlockStream(in, Block::snappy, BlockStream.Framing.TENSORFLOW);
      case HADOOP_SNAPPY -> in -> new BlockStream(in, Block::snappy, BlockStream.Framing.HADOOP);
      case HADOOP_LZ4 -> in -> new BlockStream(in, Block::lz4, BlockStream.Framing.HADOOP);
    };
  }
}
