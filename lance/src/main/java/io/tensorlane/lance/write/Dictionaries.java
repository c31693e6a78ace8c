package io.tensorlane.lance.write;

import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.ValueBounds;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.BufferLayout;
import org.apache.arrow.vector.TypeLayout;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Turns the plain values of a file's dictionary fields into keys. Each batch has dictionaries of
 * its own, whose nodes and buffers follow those of the columns.
 */
public final class Dictionaries {
  /** A batch has more distinct values than there are keys. */
  public static final class Overflow extends UnfitDataException {
    private static final long serialVersionUID = 1L;

    Overflow(String cause) {
      super(cause);
    }
  }

  /** Where a field's node and first buffer lie in a plain batch. */
  private record Leaf(Field field, int node, int buffer) {}

  private final List<Leaf> leaves = new ArrayList<>();
  private final BufferAllocator allocator;
  private final Map<Leaf, Long> entriesInFile = new HashMap<>();
  private int nodeCount;
  private int bufferCount;

  Dictionaries(List<Field> columns, BufferAllocator allocator) {
    this.allocator = allocator;
    columns.forEach(this::addLeaves);
  }

  /** Throws unless each dictionary holds text, bytes or numbers, and lies in no list. */
  public static void requireWritable(List<Field> fields, boolean inList) {
    for (Field field : fields) {
      ArrowType type = field.getType();
      if (field.getDictionary() != null
          && (inList || type.isComplex() || type instanceof ArrowType.Bool)) {
        throw new UsageException(
            "Spark cannot write to '%s', which is a dictionary of %s%s. Leave it out, or overwrite the table."
                .formatted(field.getName(), type, inList ? " in a list" : ""));
      }
      requireWritable(field.getChildren(), inList || !(type instanceof ArrowType.Struct));
    }
  }

  /** The fields at any depth, in the order of their dictionaries. */
  public static Stream<Field> among(List<Field> fields) {
    return fields.stream()
        .flatMap(
            field -> field.getDictionary() == null ? among(field.getChildren()) : Stream.of(field));
  }

  private void addLeaves(Field field) {
    if (field.getDictionary() != null) {
      leaves.add(new Leaf(field, nodeCount, bufferCount));
    }
    nodeCount++;
    bufferCount += TypeLayout.getTypeBufferCount(field.getType());
    field.getChildren().forEach(this::addLeaves);
  }

  /**
   * Lance joins the dictionaries of a file's batches, and cannot read keys that outgrow their type.
   */
  boolean fit(ArrowRecordBatch plain) {
    return leaves.stream()
        .allMatch(
            leaf ->
                entriesInFile.getOrDefault(leaf, 0L) + plain.getLength() <= capacity(leaf)
                    || entriesInFile.getOrDefault(leaf, 0L)
                            + keysOf(leaf, plain, (row, key) -> {}).size()
                        <= capacity(leaf));
  }

  /** The caller closes both batches. */
  ArrowRecordBatch encode(ArrowRecordBatch plain) {
    List<ArrowFieldNode> nodes = new ArrayList<>(plain.getNodes());
    List<ArrowBuf> columns = new ArrayList<>();
    List<ArrowBuf> dictionaries = new ArrayList<>();
    List<ArrowBuf> own = new ArrayList<>();
    try {
      int next = 0;
      for (Leaf leaf : leaves) {
        int width = leaf.field.getDictionary().getIndexType().getBitWidth() / Byte.SIZE;
        ArrowBuf keys = buffer((long) nodes.get(leaf.node).getLength() * width, own);
        // Its low bytes come first, and the next key overwrites the others.
        Set<ByteBuffer> entries =
            keysOf(leaf, plain, (row, key) -> keys.setLong((long) row * width, key));
        if (entriesInFile.merge(leaf, (long) entries.size(), Long::sum) > capacity(leaf)) {
          throw new Overflow(
                  "it has more distinct values than the %d that its dictionary can hold. Write the table's own rows over it with save(), to store plain values."
                      .formatted(capacity(leaf)))
              .inColumn(leaf.field.getName());
        }
        columns.addAll(plain.getBuffers().subList(next, leaf.buffer + 1));
        columns.add(keys);
        next = leaf.buffer + TypeLayout.getTypeBufferCount(leaf.field.getType());
        nodes.add(new ArrowFieldNode(entries.size(), 0));
        dictionaries.addAll(buffersOf(entries, leaf, own));
      }
      columns.addAll(plain.getBuffers().subList(next, plain.getBuffers().size()));
      columns.addAll(dictionaries);
      return new ArrowRecordBatch(plain.getLength(), nodes, columns);
    } finally {
      own.forEach(ArrowBuf::close);
    }
  }

  private interface KeySink {
    void put(int row, int key);
  }

  /**
   * Gives the entries in the order of their keys. There is at least one, and a null has the first.
   */
  private static Set<ByteBuffer> keysOf(Leaf leaf, ArrowRecordBatch plain, KeySink sink) {
    List<ArrowBuf> buffers = plain.getBuffers().subList(leaf.buffer, plain.getBuffers().size());
    int width = widthOf(leaf);
    int offsetBytes = width > 0 ? 0 : ValueBounds.of(leaf.field.getType()).offsetBytes();
    ArrowFieldNode node = plain.getNodes().get(leaf.node);
    Map<ByteBuffer, Integer> keys = new LinkedHashMap<>();
    for (int row = 0; row < node.getLength(); row++) {
      int key = 0;
      if (node.getNullCount() == 0 || BitVectorHelper.get(buffers.get(0), row) == 1) {
        long start =
            width > 0 ? (long) row * width : buffers.get(1).getInt((long) row * offsetBytes);
        long end = width > 0 ? start + width : buffers.get(1).getInt((row + 1L) * offsetBytes);
        ByteBuffer value = buffers.get(width > 0 ? 1 : 2).nioBuffer(start, (int) (end - start));
        key = keys.computeIfAbsent(value, absent -> keys.size());
      }
      sink.put(row, key);
    }
    return keys.isEmpty() ? Set.of(ByteBuffer.allocate(width)) : keys.keySet();
  }

  private List<ArrowBuf> buffersOf(Set<ByteBuffer> entries, Leaf leaf, List<ArrowBuf> own) {
    int offsetBytes = widthOf(leaf) > 0 ? 0 : ValueBounds.of(leaf.field.getType()).offsetBytes();
    ArrowBuf offsets = buffer((entries.size() + 1L) * offsetBytes, own);
    ArrowBuf values = buffer(entries.stream().mapToLong(ByteBuffer::remaining).sum(), own);
    long end = 0;
    long count = 0;
    offsets.setLong(0, 0);
    for (ByteBuffer entry : entries) {
      values.setBytes(end, entry.duplicate());
      end += entry.remaining();
      offsets.setLong(++count * offsetBytes, end);
    }
    ArrowBuf noNulls = allocator.getEmpty();
    return offsetBytes == 0 ? List.of(noNulls, values) : List.of(noNulls, offsets, values);
  }

  /** With room for a word beyond its end. */
  private ArrowBuf buffer(long bytes, List<ArrowBuf> own) {
    own.add(allocator.buffer(bytes + Long.BYTES));
    return own.get(own.size() - 1).writerIndex(bytes);
  }

  /** Of a value, or 0 if that varies. */
  private static int widthOf(Leaf leaf) {
    List<BufferLayout> layouts = TypeLayout.getTypeLayout(leaf.field.getType()).getBufferLayouts();
    return layouts.size() > 2 ? 0 : layouts.get(1).getTypeBitWidth() / Byte.SIZE;
  }

  private static long capacity(Leaf leaf) {
    ArrowType.Int key = leaf.field.getDictionary().getIndexType();
    return (1L << (Math.min(Integer.SIZE, key.getBitWidth()) - (key.getIsSigned() ? 1 : 0))) - 1;
  }
}
