package io.tensorlane.serializer.arrow;

import org.apache.arrow.memory.ArrowBuf;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** Native bytes that are appended to, and then handed over whole. */
final class GrowingBuffer {
  /** Lance aborts the process on a decimal that is not aligned to this. */
  private static final int ALIGNMENT = 16;

  private static final int SPARE_BYTES = ALIGNMENT + Long.BYTES;
  private static final int LEAST_BYTES = 256;

  private final BatchMemory memory;
  private @Nullable ArrowBuf buffer;
  private long start;
  private long size;
  private long capacity;
  private long lastSize;

  GrowingBuffer(BatchMemory memory) {
    this.memory = memory;
  }

  /** Appends room that the caller must fill, and gives its address. A word may go beyond it. */
  long append(long bytes) {
    if (size + bytes > capacity || buffer == null) {
      grow(size + bytes);
    }
    memory.used += bytes;
    size += bytes;
    return start + size - bytes;
  }

  void appendZeros(long bytes) {
    if (bytes > 0) {
      Platform.setMemory(append(bytes), (byte) 0, bytes);
    }
  }

  /** Appends the low bytes of a number. */
  void appendNumber(long bits, int width) {
    long address = append(width);
    switch (width) {
      case 8 -> Platform.putLong(null, address, bits);
      case 4 -> Platform.putInt(null, address, (int) bits);
      case 2 -> Platform.putShort(null, address, (short) bits);
      default -> Platform.putByte(null, address, (byte) bits);
    }
  }

  long size() {
    return size;
  }

  /** Gives the bytes to the caller, who closes them, and starts again. */
  ArrowBuf take() {
    ArrowBuf whole = buffer == null ? grow(0) : buffer;
    ArrowBuf taken = whole.slice(start - whole.memoryAddress(), size);
    lastSize = size;
    buffer = null;
    size = 0;
    capacity = 0;
    return taken;
  }

  void discard() {
    if (buffer != null) {
      take().close();
    }
  }

  private ArrowBuf grow(long needed) {
    // The next batch is likely to be as large as the last.
    long wanted =
        Math.max(Math.max(needed, LEAST_BYTES), Math.max(capacity + capacity / 2, lastSize));
    ArrowBuf larger = memory.allocator().buffer(wanted + SPARE_BYTES);
    long largerStart = (larger.memoryAddress() + ALIGNMENT - 1) & -ALIGNMENT;
    if (buffer != null) {
      Platform.copyMemory(null, start, null, largerStart, size);
      buffer.close();
    }
    buffer = larger;
    start = largerStart;
    capacity = larger.capacity() - SPARE_BYTES;
    return larger;
  }
}
