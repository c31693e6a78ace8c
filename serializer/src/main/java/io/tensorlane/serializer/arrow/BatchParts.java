package io.tensorlane.serializer.arrow;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;

/** The nodes and buffers of a record batch, in Arrow's depth-first order. */
record BatchParts(List<ArrowFieldNode> nodes, List<ArrowBuf> buffers) implements AutoCloseable {
  BatchParts() {
    this(new ArrayList<>(), new ArrayList<>());
  }

  void add(GrowingBuffer buffer) {
    buffers.add(buffer.take());
  }

  @Override
  public void close() {
    buffers.forEach(ArrowBuf::close);
  }
}
