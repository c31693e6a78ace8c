package io.tensorlane.connector.tfrecord;

import io.tensorlane.deserializer.compression.Decompression;
import io.tensorlane.deserializer.framing.FileBytes;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** A file that is open for reading through Hadoop. */
final class HadoopFile implements FileBytes {
  private final Path path;
  private final long length;
  private final Configuration hadoop;
  private final FSDataInputStream in;
  private long streamPosition;

  HadoopFile(Path path, long length, Configuration hadoop) throws IOException {
    this.path = path;
    this.length = length;
    this.hadoop = hadoop;
    this.in = fileSystem(path, hadoop).open(path);
  }

  /** Records carry their own checksums, so the local file system's slow .crc files are bypassed. */
  static FileSystem fileSystem(Path path, Configuration hadoop) throws IOException {
    FileSystem fileSystem = path.getFileSystem(hadoop);
    return fileSystem instanceof LocalFileSystem local ? local.getRawFileSystem() : fileSystem;
  }

  @Override
  public String path() {
    return path.toString();
  }

  @Override
  public long length() {
    return length;
  }

  /** Seeks only when it must: on an object store, each positioned read would be a new request. */
  @Override
  public int read(long position, byte[] target, int offset, int count) throws IOException {
    if (position != streamPosition) {
      in.seek(position);
    }
    int read = in.read(target, offset, count);
    streamPosition = position + Math.max(read, 0);
    return read;
  }

  @Override
  public Optional<Decompression> codecBySuffix() {
    return Optional.ofNullable(new CompressionCodecFactory(hadoop).getCodec(path))
        .filter(
            codec ->
                !Set.of(".gz", ".deflate", ".zst", ".bz2", ".snappy", ".lz4")
                    .contains(codec.getDefaultExtension()))
        .map(codec -> codec::createInputStream);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
