package io.tensorlane.benchmarks;

import io.tensorlane.format.tfrecord.Frame;
import io.tensorlane.format.tfrecord.LittleEndian;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.hadoop.fs.FileUtil;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/** Reads stored data and makes no row of it, which is the least that any connector must do. */
final class BareRead {
  private static final int BUFFER_BYTES = 256 << 10;
  private static final int BATCH_ROWS = 8192;

  private BareRead() {}

  /** Gives the number of rows. */
  static long of(Format format, Path folder) throws IOException {
    if (format == Format.LANCE) {
      return scan(folder);
    }
    long records = 0;
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "part-*")) {
      for (Path file : files) {
        try (InputStream stored = Files.newInputStream(file);
            InputStream in =
                file.toString().endsWith(".gz")
                    ? new GZIPInputStream(stored, BUFFER_BYTES)
                    : stored) {
          records += checkFrames(in);
        }
      }
    }
    return records;
  }

  /** No workload of the contest has a record as large as the buffer. */
  private static long checkFrames(InputStream in) throws IOException {
    byte[] bytes = new byte[BUFFER_BYTES];
    long records = 0;
    int size = 0;
    for (int read; (read = in.read(bytes, size, bytes.length - size)) > 0; ) {
      size += read;
      int at = 0;
      for (;
          at + Frame.HEADER_BYTES <= size
              && at + Frame.OVERHEAD_BYTES + Frame.dataLength(bytes, at) <= size;
          records++) {
        int length = (int) Frame.dataLength(bytes, at);
        int data = at + Frame.HEADER_BYTES;
        if (!Frame.isHeader(bytes, at)
            || Frame.maskedCrc(bytes, data, length) != LittleEndian.getInt(bytes, data + length)) {
          throw new IOException("A record is damaged");
        }
        at += Frame.OVERHEAD_BYTES + length;
      }
      size -= at;
      System.arraycopy(bytes, at, bytes, 0, size);
    }
    return records;
  }

  @SuppressWarnings("try") // The scanner's close() declares any exception.
  private static long scan(Path folder) throws IOException {
    try (BufferAllocator allocator = new RootAllocator();
        org.lance.Dataset table =
            org.lance.Dataset.open().allocator(allocator).uri(folder.toString()).build();
        LanceScanner scanner =
            table.newScan(new ScanOptions.Builder().batchSize(batchRows(table, folder)).build());
        ArrowReader batches = scanner.scanBatches()) {
      long rows = 0;
      while (batches.loadNextBatch()) {
        rows += batches.getVectorSchemaRoot().getRowCount();
      }
      return rows;
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  /** About 8 MB a batch, as in the connector. Larger ones would make the limit look slower. */
  private static int batchRows(org.lance.Dataset table, Path folder) {
    return (int)
        Math.max(
            1,
            Math.min(BATCH_ROWS, (8L << 20) * table.countRows() / FileUtil.getDU(folder.toFile())));
  }
}
