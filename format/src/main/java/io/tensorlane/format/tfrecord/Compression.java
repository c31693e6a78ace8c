package io.tensorlane.format.tfrecord;

import java.util.Locale;

/** The compressions of a whole TFRecord file that are handled without Hadoop. */
public enum Compression {
  NONE,
  GZIP,
  /** RFC 1950: TensorFlow's ZLIB and Hadoop's {@code .deflate}. */
  ZLIB,
  ZSTD,
  BZIP2,
  /** Raw snappy blocks, each after its big-endian length. */
  TENSORFLOW_SNAPPY,
  HADOOP_SNAPPY,
  HADOOP_LZ4;

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
