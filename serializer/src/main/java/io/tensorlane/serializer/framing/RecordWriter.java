package io.tensorlane.serializer.framing;

import io.tensorlane.format.tfrecord.Frame;
import io.tensorlane.format.tfrecord.LittleEndian;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** Frames records into a stream, which it writes in large pieces and closes. */
public final class RecordWriter implements Closeable {
  private static final int FIRST_BUFFER_BYTES = 8 << 10;
  private static final int MAX_BUFFER_BYTES = 256 << 10;

  private final OutputStream out;

  /** Starts small, because a partitioned write can hold many files open at once. */
  private byte[] buffer = new byte[FIRST_BUFFER_BYTES];

  private int size;
  private long position;

  public RecordWriter(OutputStream out) {
    this.out = out;
  }

  /** The bytes of all frames so far. */
  public long position() {
    return position;
  }

  public void write(byte[] data, int offset, int length) throws IOException {
    position += (long) length + Frame.OVERHEAD_BYTES;
    if (length <= buffer.length - size - Frame.OVERHEAD_BYTES) {
      frame(data, offset, length, buffer, size, size + Frame.HEADER_BYTES + length);
      System.arraycopy(data, offset, buffer, size + Frame.HEADER_BYTES, length);
      size += length + Frame.OVERHEAD_BYTES;
    } else {
      byte[] frame = new byte[Frame.OVERHEAD_BYTES];
      frame(data, offset, length, frame, 0, Frame.HEADER_BYTES);
      append(frame, 0, Frame.HEADER_BYTES);
      append(data, offset, length);
      append(frame, Frame.HEADER_BYTES, Frame.FOOTER_BYTES);
    }
  }

  @Override
  public void close() throws IOException {
    try (out) {
      flushBuffer();
    }
  }

  private static void frame(
      byte[] data, int offset, int length, byte[] target, int header, int footer) {
    LittleEndian.putLong(target, header, length);
    LittleEndian.putInt(
        target, header + Frame.LENGTH_BYTES, Frame.maskedCrc(target, header, Frame.LENGTH_BYTES));
    LittleEndian.putInt(target, footer, Frame.maskedCrc(data, offset, length));
  }

  private void append(byte[] data, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      if (size == buffer.length) {
        makeRoom();
      }
      int step = Math.min(length - done, buffer.length - size);
      System.arraycopy(data, offset + done, buffer, size, step);
      size += step;
      done += step;
    }
  }

  /** Only whole buffers are written, because Linux takes aligned writes a seventh faster. */
  private void makeRoom() throws IOException {
    if (buffer.length < MAX_BUFFER_BYTES) {
      buffer = Arrays.copyOf(buffer, buffer.length * 2);
    } else {
      flushBuffer();
    }
  }

  private void flushBuffer() throws IOException {
    if (size > 0) {
      int full = size;
      size = 0;
      out.write(buffer, 0, full);
    }
  }
}
