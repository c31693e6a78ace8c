package io.tensorlane.deserializer.arrow;

import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.jspecify.annotations.Nullable;

/** Maps. Arrow lays them out as lists of key-value structs. */
final class MapColumn extends ArrowColumn {
  private final Offsets offsets = new Offsets(ArrowType.List.INSTANCE);
  private final ArrowColumn keys;
  private final ArrowColumn values;

  MapColumn(DataType type, ArrowColumn keys, ArrowColumn values) {
    super(type);
    this.keys = keys;
    this.values = values;
  }

  @Override
  void loadValues(ArrowData data) {
    ArrowData entries = data.child(0);
    offsets.load(data, entries.length());
    keys.load(entries.field(0));
    values.load(entries.field(1));
  }

  @Override
  long valueBytes(int index) {
    int from = (int) offsets.start(index);
    return Long.BYTES
        + keys.arrayBytes(from, offsets.length(index))
        + values.arrayBytes(from, offsets.length(index));
  }

  @Override
  int put(int index, byte[] out, int container, int cell, int free) {
    int from = (int) offsets.start(index);
    int keysEnd = keys.putArray(from, offsets.length(index), out, free + Long.BYTES);
    UnsafeLayout.putLong(out, free, keysEnd - free - Long.BYTES);
    int end = values.putArray(from, offsets.length(index), out, keysEnd);
    UnsafeLayout.point(out, container, cell, free, end - free);
    return end;
  }

  @Override
  public @Nullable ColumnarMap getMap(int index) {
    return isNullAt(index)
        ? null
        : new ColumnarMap(keys, values, (int) offsets.start(index), offsets.length(index));
  }
}
