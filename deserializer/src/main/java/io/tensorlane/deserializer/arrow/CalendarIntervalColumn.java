package io.tensorlane.deserializer.arrow;

import io.tensorlane.format.tfrecord.LittleEndian;
import org.apache.spark.sql.types.DataType;

/** Calendar intervals: a struct in Arrow, and three packed numbers in a row. */
final class CalendarIntervalColumn extends StructColumn {
  private static final int BYTES = 16;

  CalendarIntervalColumn(DataType type, ArrowColumn[] fields, int[] positions) {
    super(type, fields, positions);
  }

  @Override
  int reservedBytes() {
    return BYTES;
  }

  @Override
  long valueBytes(int index) {
    return BYTES;
  }

  @Override
  int put(int index, byte[] out, int container, int cell, int free) {
    LittleEndian.putInt(out, free, getChild(0).getInt(index));
    LittleEndian.putInt(out, free + Integer.BYTES, getChild(1).getInt(index));
    LittleEndian.putLong(out, free + Long.BYTES, getChild(2).getLong(index));
    UnsafeLayout.point(out, container, cell, free, BYTES);
    return free + BYTES;
  }
}
