package io.tensorlane.serializer.deflate;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.zip.Checksum;

/**
 * Writes one gzip or zlib stream with {@link FastEncoder}. Some data, such as runs of consecutive
 * ids, suits zlib far better. So both compress a sample now and then, and zlib takes over while its
 * samples are much smaller.
 *
 * <p>Closing it closes the stream under it. The result does not depend on how the writes are cut.
 */
public final class DeflateStream extends OutputStream {
  private static final int WINDOW_BYTES = Matches.MAX_DISTANCE;
  private static final int CAPACITY = 16 * WINDOW_BYTES;

  /** One byte in sixty is sampled, which costs that share of zlib's time. */
  private static final int SAMPLE_BYTES = 32 << 10;

  private static final int PIECES_PER_SAMPLE = 4;
  private static final double TOLERATED_GROWTH = 1.08;

  private final OutputStream out;
  private final Container container;
  private final Checksum checksum;
  private final FastEncoder fast = new FastEncoder();
  private final ZlibEncoder zlib;
  private final byte[] input = new byte[CAPACITY + MatchFinder.PADDING];
  private int start;
  private int end;
  private long pieces;
  private long contentBytes;
  private boolean closed;

  /** What the samples took, each counting half as much as the next. */
  private double fastBytes;

  private double zlibBytes;

  public DeflateStream(OutputStream out, Container container) throws IOException {
    out.write(container.header());
    this.out = out;
    this.container = container;
    this.checksum = container.newChecksum();
    this.zlib = new ZlibEncoder();
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    if (closed) {
      throw new IOException("The compressed stream is closed.");
    }
    for (int done = 0; done < length; ) {
      if (end == CAPACITY) {
        compressPiece(false);
        System.arraycopy(input, CAPACITY - WINDOW_BYTES, input, 0, WINDOW_BYTES);
        start = WINDOW_BYTES;
        end = WINDOW_BYTES;
      }
      int step = Math.min(length - done, CAPACITY - end);
      System.arraycopy(bytes, offset + done, input, end, step);
      end += step;
      done += step;
    }
  }

  @Override
  public void close() throws IOException {
    if (!closed) {
      closed = true;
      try (out;
          zlib) {
        compressPiece(true);
        out.write(container.trailer(checksum, contentBytes));
      }
    }
  }

  private void compressPiece(boolean last) throws IOException {
    checksum.update(input, start, end - start);
    contentBytes += end - start;
    int rest = start;
    if (pieces++ % PIECES_PER_SAMPLE == 0) {
      rest = Math.min(end, start + SAMPLE_BYTES);
      emit(sample(rest, last && rest == end));
      if (rest == end) {
        return;
      }
    }
    Encoder chosen = prefersZlib() ? zlib : fast;
    emit(chosen.encode(input, rest, end, last));
  }

  private ByteBuffer sample(int sampleEnd, boolean last) {
    if (prefersZlib()) {
      fast.catchUp(input, start);
    }
    ByteBuffer ours = fast.encode(input, start, sampleEnd, last);
    ByteBuffer theirs = zlib.encode(input, start, sampleEnd, last);
    fastBytes = fastBytes / 2 + ours.remaining();
    zlibBytes = zlibBytes / 2 + theirs.remaining();
    return ours.remaining() < theirs.remaining() ? ours : theirs;
  }

  private boolean prefersZlib() {
    return fastBytes > zlibBytes * TOLERATED_GROWTH;
  }

  private void emit(ByteBuffer blocks) throws IOException {
    out.write(blocks.array(), blocks.arrayOffset() + blocks.position(), blocks.remaining());
  }
}
