package io.tensorlane.deserializer.arrow;

import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegerType;

/**
 * Binary values that a batch only tells the places of, or their lengths. It is read as rows only.
 */
public final class BlobColumn extends ArrowColumn {
  /** The values of the batch that was loaded last, by their positions in it. */
  public interface Values {
    int NULL = -1;

    int length(int position);

    void copy(int position, byte[] out, int start);
  }

  private final Values values;
  private final boolean givesBytes;

  /** With the type of an integer, it gives the lengths. */
  public BlobColumn(DataType type, Values values) {
    super(type);
    this.values = values;
    givesBytes = !(type instanceof IntegerType);
  }

  @Override
  void loadValues(ArrowData data) {}

  @Override
  long valueBytes(int index) {
    return givesBytes ? UnsafeLayout.padded(values.length(index)) : 0;
  }

  @Override
  int put(int index, byte[] out, int container, int cell, int free) {
    if (givesBytes) {
      values.copy(index, out, free);
      UnsafeLayout.point(out, container, cell, free, values.length(index));
    } else {
      UnsafeLayout.putLong(out, cell, values.length(index));
    }
    return free + (int) valueBytes(index);
  }

  @Override
  public boolean isNullAt(int index) {
    return values.length(index) == Values.NULL;
  }

  @Override
  public boolean hasNull() {
    return true;
  }
}
