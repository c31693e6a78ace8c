package io.tensorlane.lance.workaround;

import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.format.arrow.ValueBounds;
import io.tensorlane.lance.datafile.Page;
import io.tensorlane.lance.jni.NativeHeap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.BufferLayout;
import org.apache.arrow.vector.TypeLayout;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Lance holds back each field's values until they fill a page of 8 MiB, however many fields there
 * are, and the SDK has no setting for that. But it counts a slice as large as the array that it was
 * cut from. So a field that must give up its values comes as the start of a longer array.
 */
public final class HeldPages {
  private static final int ALIGNMENT = 64;

  /** An innermost field: where its node and its first buffer lie in a batch. */
  private static final class Leaf {
    final int node;
    final int buffer;
    final ValueBounds bounds;

    /** Of a value, or 0 if that varies. */
    final int width;

    long held;

    Leaf(int node, int buffer, ArrowType type) {
      this.node = node;
      this.buffer = buffer;
      bounds = ValueBounds.of(type);
      List<BufferLayout> layouts = TypeLayout.getTypeLayout(type).getBufferLayouts();
      width = layouts.size() > 2 ? 0 : layouts.get(1).getTypeBitWidth() / Byte.SIZE;
    }

    int values() {
      return buffer + (width == 0 ? 2 : 1);
    }
  }

  private final List<Leaf> leaves = new ArrayList<>();
  private final long budget;
  private final BufferAllocator allocator;
  private int nodeCount;
  private int bufferCount;

  /** For one file, of which Lance should hold back at most so many bytes. */
  public HeldPages(Schema schema, long budget, BufferAllocator allocator) {
    this.budget = budget;
    this.allocator = allocator;
    schema.getFields().forEach(column -> addLeaves(column, true));
  }

  private void addLeaves(Field field, boolean inPages) {
    boolean plain = inPages && !FieldKeys.isBlob(field) && field.getDictionary() == null;
    ArrowType type = field.getType();
    // Booleans take too little to matter.
    if (plain
        && !(type.isComplex()
            || type instanceof ArrowType.Bool
            || type instanceof ArrowType.Null)) {
      leaves.add(new Leaf(nodeCount, bufferCount, type));
    }
    nodeCount++;
    bufferCount += TypeLayout.getTypeBufferCount(type);
    field.getChildren().forEach(child -> addLeaves(child, plain));
  }

  /** The batch to give Lance in place of this one. The caller closes both. */
  public ArrowRecordBatch bound(ArrowRecordBatch batch) {
    List<ArrowFieldNode> nodes = new ArrayList<>(batch.getNodes());
    List<ArrowBuf> buffers = new ArrayList<>(batch.getBuffers());
    List<Leaf> flushed = leaves.size() * Page.FULL_BYTES <= budget ? List.of() : toFlush(buffers);
    if (flushed.isEmpty()) {
      return new ArrowRecordBatch(batch.getLength(), nodes, buffers);
    }
    // The values lie one behind the other, and each field's array reaches on over the later ones.
    long valueBytes =
        flushed.stream().mapToLong(leaf -> aligned(bytes(buffers, leaf.values()))).sum();
    long widest = flushed.stream().mapToLong(leaf -> leaf.width).max().orElseThrow();
    List<ArrowBuf> own = new ArrayList<>();
    try {
      ArrowBuf block = NativeHeap.map(ALIGNMENT + valueBytes + Page.FULL_BYTES + widest, allocator);
      own.add(block);
      long start = aligned(block.memoryAddress()) - block.memoryAddress();
      for (Leaf leaf : flushed) {
        long bytes = bytes(buffers, leaf.values());
        block.setBytes(start, buffers.get(leaf.values()), 0, bytes);
        ArrowFieldNode node = nodes.get(leaf.node);
        int count =
            node.getLength() + (leaf.width == 0 ? 1 : (int) (Page.FULL_BYTES / leaf.width) + 1);
        nodes.set(leaf.node, new ArrowFieldNode(count, node.getNullCount()));
        buffers.set(leaf.buffer, validity(buffers.get(leaf.buffer), node.getLength(), count, own));
        if (leaf.width == 0) {
          buffers.set(
              leaf.buffer + 1, offsets(buffers.get(leaf.buffer + 1), leaf, count, bytes, own));
        }
        buffers.set(
            leaf.values(),
            block.slice(
                start, leaf.width == 0 ? bytes + Page.FULL_BYTES : (long) count * leaf.width));
        start += aligned(bytes);
      }
      return new ArrowRecordBatch(batch.getLength(), nodes, buffers);
    } finally {
      own.forEach(ArrowBuf::close);
    }
  }

  /** The fullest go first, which keeps the pages as large as they can be. */
  private List<Leaf> toFlush(List<ArrowBuf> buffers) {
    long held = 0;
    for (Leaf leaf : leaves) {
      long bytes =
          IntStream.rangeClosed(leaf.buffer, leaf.values()).mapToLong(i -> bytes(buffers, i)).sum();
      leaf.held = bytes(buffers, leaf.values()) > Page.FULL_BYTES ? 0 : leaf.held + bytes;
      held += leaf.held;
    }
    List<Leaf> flushed = new ArrayList<>();
    for (Leaf leaf :
        leaves.stream().sorted(Comparator.comparingLong(each -> -each.held)).toList()) {
      // Lance counts a little differently, so a full page is flushed here too.
      if (held > budget || leaf.held >= Page.FULL_BYTES) {
        flushed.add(leaf);
        held -= leaf.held;
        leaf.held = 0;
      }
    }
    return flushed;
  }

  /**
   * The added values are not null, since Lance looks for nulls before it cuts a list's elements.
   */
  private ArrowBuf validity(ArrowBuf bits, int given, int count, List<ArrowBuf> own) {
    long bytes = bitmapBytes(count);
    ArrowBuf longer = allocate(bytes, own).setOne(0, bytes);
    if (bits.readableBytes() > 0) {
      longer.setBytes(0, bits, 0, bitmapBytes(given));
      for (int index = given; index < Math.min(count, given + Byte.SIZE); index++) {
        BitVectorHelper.setBit(longer, index);
      }
    }
    return longer.slice(0, bytes);
  }

  /** With one more value, as long as a page. */
  private ArrowBuf offsets(ArrowBuf given, Leaf leaf, int count, long end, List<ArrowBuf> own) {
    long width = leaf.bounds.offsetBytes();
    ArrowBuf longer = allocate(count * width + Long.BYTES, own);
    longer.setBytes(0, given, 0, count * width);
    // Its low bytes come first, so this serves both widths.
    longer.setLong(count * width, end + Page.FULL_BYTES);
    return longer.slice(0, (count + 1) * width);
  }

  private ArrowBuf allocate(long bytes, List<ArrowBuf> own) {
    ArrowBuf buffer = allocator.buffer(bytes);
    own.add(buffer);
    return buffer;
  }

  private static long bytes(List<ArrowBuf> buffers, int index) {
    return buffers.get(index).readableBytes();
  }

  /** Arrow's own method for this is gone from Spark 4.2. */
  private static long bitmapBytes(long bits) {
    return (bits + Byte.SIZE - 1) / Byte.SIZE;
  }

  private static long aligned(long bytes) {
    return (bytes + ALIGNMENT - 1) & -ALIGNMENT;
  }
}
