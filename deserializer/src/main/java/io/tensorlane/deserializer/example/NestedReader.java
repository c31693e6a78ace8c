package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.row.RowBuffer;
import io.tensorlane.format.DataException;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.Layout;
import io.tensorlane.format.tfrecord.Nesting;
import io.tensorlane.format.tfrecord.Tensor;
import io.tensorlane.format.tfrecord.ValueType;
import io.tensorlane.format.tfrecord.VectorStruct;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Puts arrays, maps and structs together from the tensors of their innermost values. */
final class NestedReader implements ColumnReader {
  private final String name;
  private final List<Leaf> leaves = new ArrayList<>();
  private final Node root;

  NestedReader(Layout.Nested column, Function<Tensor, TensorCursor> cursors) {
    name = column.name();
    root = node(column.nesting(), 0, cursors);
  }

  @Override
  public boolean read(RowBuffer out, int container, int cell) {
    try {
      for (Leaf leaf : leaves) {
        leaf.present = leaf.cursor.open();
      }
      return root.readField(out, container, cell);
    } catch (DataException e) {
      throw e.inFeature(name);
    }
  }

  /** The level is the number of lists around it. */
  private Node node(Nesting nesting, int level, Function<Tensor, TensorCursor> cursors) {
    int first = leaves.size();
    if (nesting instanceof Nesting.Value value) {
      leaves.add(new Leaf(value.tensor().type(), cursors.apply(value.tensor())));
      return leaves.get(first);
    } else if (nesting instanceof Nesting.Fields struct) {
      Node[] fields =
          struct.fields().stream().map(field -> node(field, level, cursors)).toArray(Node[]::new);
      return new Branch(first, out -> appendStruct(fields, out));
    } else if (nesting instanceof Nesting.Entries map) {
      Node keys = node(map.key(), level + 1, cursors);
      Node values = node(map.value(), level + 1, cursors);
      int end = leaves.size();
      return new Branch(first, out -> appendMap(keys, values, nextLength(first, end, level), out));
    }
    Nesting.Elements array = (Nesting.Elements) nesting;
    Node element = node(array.element(), level + 1, cursors);
    int end = leaves.size();
    return new Branch(
        first,
        out -> {
          int count = nextLength(first, end, level);
          if (array.vector()) {
            int struct = out.startStruct(VectorStruct.FIELD_COUNT);
            ListDecoder.endVector(out, struct, element.appendArray(count, out));
          } else {
            element.appendArray(count, out);
          }
        });
  }

  private int nextLength(int firstLeaf, int endLeaf, int level) {
    int common = -1;
    for (int i = firstLeaf; i < endLeaf; i++) {
      Leaf leaf = leaves.get(i);
      int length = leaf.present ? leaf.cursor.nextLength(level) : common;
      if (common >= 0 && length != common) {
        throw new UnfitDataException(
            "its parts have lists of %d and of %d values in one place, so they cannot be one column. Declare each by itself."
                .formatted(common, length));
      }
      common = length;
    }
    return common;
  }

  private static void appendStruct(Node[] fields, RowBuffer out) {
    int struct = out.startStruct(fields.length);
    for (int field = 0; field < fields.length; field++) {
      if (!fields[field].readField(
          out, struct, RowBuffer.structCell(struct, fields.length, field))) {
        out.setFieldNull(struct, field);
      }
    }
  }

  /** Spark's form is the size of the keys' array, and then both arrays. */
  private static void appendMap(Node keys, Node values, int count, RowBuffer out) {
    if (!keys.isPresent() || !values.isPresent()) {
      throw new UnfitDataException(
          "it lacks its keys or its values, so it cannot be a map. Declare an array of structs.");
    }
    int map = out.reserve(Long.BYTES);
    int array = keys.appendArray(count, out);
    out.putLong(map, out.size() - array);
    values.appendArray(count, out);
  }

  private interface Node {
    boolean isPresent();

    /** False if it is null. */
    boolean readField(RowBuffer out, int struct, int cell);

    /** Appends an array of the next few, and gives its start. */
    int appendArray(int count, RowBuffer out);
  }

  private static final class Leaf implements Node {
    private final ValueType type;
    private final TensorCursor cursor;
    private final ValueDecoder decoder;
    private boolean present;

    Leaf(ValueType type, TensorCursor cursor) {
      this.type = type;
      this.cursor = cursor;
      this.decoder = new ValueDecoder(type);
    }

    @Override
    public boolean isPresent() {
      return present;
    }

    @Override
    public boolean readField(RowBuffer out, int struct, int cell) {
      if (present) {
        cursor.readField(out, struct, cell);
      } else {
        decoder.readField(null, out, struct, cell);
      }
      return present;
    }

    @Override
    public int appendArray(int count, RowBuffer out) {
      int array = out.startArray(count, type.elementBytes());
      if (count > 0) {
        cursor.readElements(out, array, count);
      }
      return array;
    }
  }

  /** It is null if the record has none of the leaves below it. */
  private final class Branch implements Node {
    private final Leaf[] below;
    private final Consumer<RowBuffer> append;

    Branch(int firstLeaf, Consumer<RowBuffer> append) {
      this.below = leaves.subList(firstLeaf, leaves.size()).toArray(Leaf[]::new);
      this.append = append;
    }

    @Override
    public boolean isPresent() {
      for (Leaf leaf : below) {
        if (leaf.present) {
          return true;
        }
      }
      return false;
    }

    @Override
    public boolean readField(RowBuffer out, int struct, int cell) {
      boolean present = isPresent();
      if (present) {
        put(out, struct, cell);
      }
      return present;
    }

    @Override
    public int appendArray(int count, RowBuffer out) {
      int array = out.startArray(count, Long.BYTES);
      int cell = RowBuffer.firstElementCell(array, count);
      for (int i = 0; i < count; i++, cell += Long.BYTES) {
        put(out, array, cell);
      }
      return array;
    }

    private void put(RowBuffer out, int container, int cell) {
      int start = out.size();
      append.accept(out);
      out.pointToRest(container, cell, start);
    }
  }
}
