package io.tensorlane.serializer.arrow;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;

/** The buffers of the batch that is being built, and how much they hold. */
final class BatchMemory implements AutoCloseable {
  private final BufferAllocator allocator;
  private final List<GrowingBuffer> buffers = new ArrayList<>();

  /** Bytes appended since the last batch was taken. */
  long used;

  BatchMemory(BufferAllocator allocator) {
    this.allocator = allocator;
  }

  BufferAllocator allocator() {
    return allocator;
  }

  /** A buffer that takes no memory until something is appended. */
  GrowingBuffer newBuffer() {
    GrowingBuffer buffer = new GrowingBuffer(this);
    buffers.add(buffer);
    return buffer;
  }

  @Override
  public void close() {
    buffers.forEach(GrowingBuffer::discard);
  }
}
