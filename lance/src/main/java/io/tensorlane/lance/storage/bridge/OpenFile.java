package io.tensorlane.lance.storage.bridge;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DFSStripedInputStream;
import org.apache.hadoop.hdfs.client.HdfsDataInputStream;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** One handle on a file's stream, which closes with the last of its handles. */
public final class OpenFile implements Closeable {
  private static final int CHUNK_BYTES = 1 << 20;

  interface Sink {
    OutputStream open() throws IOException;
  }

  private static final class Shared {
    final FileSystem files;
    final Path path;
    final AtomicInteger handles = new AtomicInteger();
    volatile @Nullable FSDataInputStream stream;
    volatile long length;

    Shared(FileSystem files, Path path) {
      this.files = files;
      this.path = path;
    }

    synchronized void connect() throws IOException {
      if (stream != null) {
        return;
      }
      FSDataInputStream opened = files.open(path);
      try {
        // HDFS has sent the length with the blocks' locations.
        length =
            opened instanceof HdfsDataInputStream hdfs
                ? hdfs.getVisibleLength()
                : files.getFileStatus(path).getLen();
      } catch (IOException | RuntimeException e) {
        IOUtils.closeStream(opened);
        throw e;
      }
      stream = opened;
    }
  }

  private final Shared shared;
  private final AtomicBoolean closed = new AtomicBoolean();
  private boolean streaming;

  /** Asks the file system nothing until {@link #connect}. */
  OpenFile(FileSystem files, Path path) {
    this(new Shared(files, path));
  }

  private OpenFile(Shared shared) {
    this.shared = shared;
    shared.handles.incrementAndGet();
  }

  /** Another handle, from one that is not closed. */
  OpenFile share() {
    return new OpenFile(shared);
  }

  /** Of the handles that call this together, one opens the file while the others wait. */
  void connect() throws IOException {
    shared.connect();
  }

  /**
   * Other streams may serve positioned reads one at a time. Before Hadoop 3.3.3, those of an
   * erasure-coded file can give each other's bytes (HDFS-16422).
   */
  boolean readsInParallel() {
    return stream() instanceof HdfsDataInputStream hdfs
        && !(hdfs.getWrappedStream() instanceof DFSStripedInputStream);
  }

  public long length() {
    return shared.length;
  }

  /** The sink is opened once the first bytes are in hand, so that most failures come before it. */
  void copy(long start, long end, Sink sink) throws IOException {
    byte[] chunk = new byte[(int) Math.min(CHUNK_BYTES, end - start)];
    read(start, chunk, chunk.length);
    OutputStream out = sink.open();
    out.write(chunk);
    for (long at = start + chunk.length; at < end; at += chunk.length) {
      int length = (int) Math.min(chunk.length, end - at);
      read(at, chunk, length);
      out.write(chunk, 0, length);
    }
  }

  /** The stream has one position, so only one of a file's handles may call this. */
  public InputStream from(long position) throws IOException {
    streaming = true;
    stream().seek(position);
    return stream();
  }

  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    try {
      if (streaming && readsInParallel()) {
        // Frees the DataNode's socket and thread, which positioned reads do not use.
        stream().unbuffer();
      }
    } finally {
      if (shared.handles.decrementAndGet() == 0) {
        IOUtils.closeStream(shared.stream);
      }
    }
  }

  private void read(long position, byte[] chunk, int length) throws IOException {
    // Handles that connected together share even a stream that is not kept.
    synchronized (readsInParallel() ? this : shared) {
      stream().readFully(position, chunk, 0, length);
    }
  }

  private FSDataInputStream stream() {
    return requireNonNull(shared.stream);
  }
}
