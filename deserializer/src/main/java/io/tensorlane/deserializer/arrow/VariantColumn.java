package io.tensorlane.deserializer.arrow;

import io.tensorlane.format.tfrecord.LittleEndian;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;

/** Variants: a struct in Arrow, and in a row the value's length, the value and its metadata. */
final class VariantColumn extends StructColumn {
  VariantColumn(DataType type, ArrowColumn[] fields, int[] positions) {
    super(type, fields, positions);
  }

  @Override
  long valueBytes(int index) {
    return UnsafeLayout.padded(
        (long) Integer.BYTES + part(0, index).numBytes() + part(1, index).numBytes());
  }

  @Override
  int put(int index, byte[] out, int container, int cell, int free) {
    UTF8String value = part(0, index);
    UTF8String metadata = part(1, index);
    LittleEndian.putInt(out, free, value.numBytes());
    value.writeToMemory(out, UnsafeLayout.BASE + free + Integer.BYTES);
    metadata.writeToMemory(out, UnsafeLayout.BASE + free + Integer.BYTES + value.numBytes());
    int length = Integer.BYTES + value.numBytes() + metadata.numBytes();
    UnsafeLayout.point(out, container, cell, free, length);
    return free + (int) UnsafeLayout.padded(length);
  }

  /** The bytes in place. */
  private UTF8String part(int field, int index) {
    if (getChild(field).isNullAt(index)) {
      throw ArrowData.damaged("a variant lacks its value or its metadata");
    }
    return getChild(field).getUTF8String(index);
  }
}
