package io.tensorlane.deserializer.arrow;

import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.jspecify.annotations.Nullable;

/** Lists of any of Arrow's three kinds. */
final class ListColumn extends ArrowColumn {
  private final Offsets offsets;
  private final ArrowColumn elements;

  ListColumn(DataType type, ArrowType stored, ArrowColumn elements) {
    super(type);
    this.offsets = new Offsets(stored);
    this.elements = elements;
  }

  @Override
  void loadValues(ArrowData data) {
    ArrowData child = data.child(0);
    offsets.load(data, child.length());
    elements.load(child);
  }

  @Override
  long valueBytes(int index) {
    return elements.arrayBytes((int) offsets.start(index), offsets.length(index));
  }

  @Override
  int put(int index, byte[] out, int container, int cell, int free) {
    int end = elements.putArray((int) offsets.start(index), offsets.length(index), out, free);
    UnsafeLayout.point(out, container, cell, free, end - free);
    return end;
  }

  @Override
  public @Nullable ColumnarArray getArray(int index) {
    return isNullAt(index)
        ? null
        : new ColumnarArray(elements, (int) offsets.start(index), offsets.length(index));
  }
}
