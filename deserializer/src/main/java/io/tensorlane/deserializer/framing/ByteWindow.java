package io.tensorlane.deserializer.framing;

import io.tensorlane.deserializer.memory.LargeArrays;
import io.tensorlane.deserializer.wire.Wire;
import io.tensorlane.format.MalformedDataException;
import io.tensorlane.format.tfrecord.Frame;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * A buffer that slides over a stream, so that records are decoded where they were read. Its array
 * always extends {@link Wire#PADDING} bytes past the data.
 */
final class ByteWindow implements Closeable {
  static final long UNKNOWN_END = Long.MAX_VALUE;

  /** Small enough that what was read is still in the processor's cache when it is decoded. */
  private static final int READ_BYTES = 256 << 10;

  private static final int MAX_SLACK_BYTES = 16 << 20;

  private final InputStream in;
  private final long end;
  private byte[] bytes;
  private long firstPosition;
  private int start;
  private int limit;
  private boolean exhausted;
  private @Nullable MalformedDataException streamDamage;

  /**
   * Takes over the stream.
   *
   * @param position where in the file, or in its uncompressed content, the stream stands
   * @param end where it will end, or {@link #UNKNOWN_END}
   */
  ByteWindow(InputStream in, long position, long end) {
    this.in = in;
    this.firstPosition = position;
    this.end = end;
    this.bytes = new byte[(int) Math.min(READ_BYTES, Math.max(0, end - position)) + Wire.PADDING];
  }

  /** The array, which {@link #require} may replace or shift. */
  byte[] bytes() {
    return bytes;
  }

  /** The index in {@link #bytes} of the current position. */
  int start() {
    return start;
  }

  int available() {
    return limit - start;
  }

  long position() {
    return firstPosition + start;
  }

  /** Whether the stream might still have this many bytes, as far as is known without reading. */
  boolean mayHold(long count) {
    return count <= end - position();
  }

  /** Makes this many bytes available, or if the stream is shorter, all that it has. */
  boolean require(int count) throws IOException {
    return limit - start >= count || fill(count);
  }

  /** Moves past available bytes. */
  void advance(int count) {
    start += count;
  }

  /** Moves on without holding what lies between. False if the stream ends first. */
  boolean skip(long count) throws IOException {
    long left = count;
    while (left > 0 && require(1)) {
      int step = (int) Math.min(left, available());
      advance(step);
      left -= step;
    }
    return left == 0;
  }

  /** Whether a frame's header lies at this distance. */
  boolean isHeaderAt(int distance) throws IOException {
    return require(distance + Frame.HEADER_BYTES)
        && Frame.isPlausibleHeader(bytes, start + distance);
  }

  /** Moves to the next header that begins before a position. False if there is none. */
  boolean seekHeader(long before) throws IOException {
    while (position() < before && require(Frame.HEADER_BYTES)) {
      int last = start + (int) Math.min(available() - Frame.HEADER_BYTES, before - position() - 1);
      int at = start;
      while (at <= last && !Frame.isPlausibleHeader(bytes, at)) {
        at++;
      }
      start = at;
      if (at <= last) {
        return true;
      }
    }
    return false;
  }

  boolean endsAt(int distance) throws IOException {
    return !require(distance + 1) && available() == distance;
  }

  /** The length of the whole frame whose header {@link #isHeaderAt} found at this distance. */
  long frameBytesAt(int distance) {
    return Frame.dataLength(bytes, start + distance) + Frame.OVERHEAD_BYTES;
  }

  /**
   * Why a compressed stream ended early, once. It is held back until now so that the records before
   * the damage are read first.
   */
  @Nullable MalformedDataException takeStreamDamage() {
    MalformedDataException damage = streamDamage;
    streamDamage = null;
    return damage;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private boolean fill(int count) throws IOException {
    while (available() < count && !exhausted && firstPosition + limit < end) {
      makeRoom(count);
      try {
        int room = bytes.length - Wire.PADDING - limit;
        int read = in.read(bytes, limit, Math.min(room, READ_BYTES));
        exhausted = read < 0;
        limit += Math.max(read, 0);
      } catch (MalformedDataException e) {
        streamDamage = e;
        exhausted = true;
      }
    }
    return available() >= count;
  }

  /**
   * Grows only by what the file really has, never by what a length in it says. The slack beyond
   * {@code count} keeps a search that creeps forward from shifting the buffer at each step.
   */
  private void makeRoom(int count) {
    int capacity = bytes.length - Wire.PADDING;
    if (limit < capacity) {
      return;
    }
    long real = end == UNKNOWN_END ? 2L * available() : end - position();
    long wanted = Math.min((long) count + Math.min(count, MAX_SLACK_BYTES), real);
    if (wanted > capacity) {
      long roomy = Math.max(wanted, capacity + Math.min(capacity / 2L, MAX_SLACK_BYTES));
      bytes =
          LargeArrays.copy(
              bytes,
              start,
              available(),
              (int) Math.min(roomy + Wire.PADDING, Integer.MAX_VALUE - 16));
    } else {
      System.arraycopy(bytes, start, bytes, 0, available());
    }
    firstPosition += start;
    limit -= start;
    start = 0;
  }
}
