package io.tensorlane.serializer.framing;

import io.tensorlane.format.tfrecord.Frame;
import io.tensorlane.format.tfrecord.LittleEndian;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;

/** Frames records into a stream, which it writes in large pieces and closes. */
public final class RecordWriter implements Closeable {
  private static final int FIRST_BUFFER_BYTES = 8 << 10;
  private static final int MAX_BUFFER_BYTES = 256 << 10;

  private final OutputStream out;

  /** Starts small, because a partitioned write can hold many files open at once. */
  private byte[] buffer = new byte[FIRST_BUFFER_BYTES];

  private int size;

  public RecordWriter(OutputStream out) {
    this.out = out;
  }

  public void write(byte[] data, int offset, int length) throws IOException {
    if (Frame.HEADER_BYTES > buffer.length - size) {
      flushBuffer();
    }
    LittleEndian.putLong(buffer, size, length);
    LittleEndian.putInt(
        buffer, size + Frame.LENGTH_BYTES, Frame.maskedCrc(buffer, size, Frame.LENGTH_BYTES));
    size += Frame.HEADER_BYTES;
    append(data, offset, length);
    if (Frame.FOOTER_BYTES > buffer.length - size) {
      flushBuffer();
    }
    LittleEndian.putInt(buffer, size, Frame.maskedCrc(data, offset, length));
    size += Frame.FOOTER_BYTES;
  }

  @Override
  public void close() throws IOException {
    try (out) {
      flushBuffer();
    }
  }

  private void append(byte[] data, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      if (size == buffer.length) {
        flushBuffer();
      }
      int step = Math.min(length - done, buffer.length - size);
      System.arraycopy(data, offset + done, buffer, size, step);
      size += step;
      done += step;
    }
  }

  private void flushBuffer() throws IOException {
    if (size > 0) {
      int full = size;
      size = 0;
      out.write(buffer, 0, full);
      if (full > buffer.length / 2 && buffer.length < MAX_BUFFER_BYTES) {
        buffer = new byte[buffer.length * 2];
      }
    }
  }
}
