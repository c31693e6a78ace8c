package io.tensorlane.deserializer.arrow;

import org.apache.spark.sql.types.DataType;

/** A column that is always null, and has no buffers. */
final class NullColumn extends ArrowColumn {
  NullColumn(DataType type) {
    super(type);
  }

  @Override
  void loadValues(ArrowData data) {}

  @Override
  long valueBytes(int index) {
    throw new IllegalStateException("A null has no bytes");
  }

  @Override
  int put(int index, byte[] out, int container, int cell, int free) {
    throw new IllegalStateException("A null has no bytes");
  }

  @Override
  public boolean isNullAt(int index) {
    return true;
  }

  @Override
  public boolean hasNull() {
    return true;
  }
}
