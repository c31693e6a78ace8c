package io.tensorlane.deserializer.arrow;

import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;

/** Structs, with the wanted fields in the wanted order. */
class StructColumn extends ArrowColumn {
  private final ArrowColumn[] fields;
  private final int[] positions;

  /** The positions are those of the fields in the stored struct. */
  StructColumn(DataType type, ArrowColumn[] fields, int[] positions) {
    super(type);
    this.fields = fields;
    this.positions = positions;
  }

  @Override
  final void loadValues(ArrowData data) {
    for (int field = 0; field < fields.length; field++) {
      fields[field].load(data.field(positions[field]));
    }
  }

  @Override
  long valueBytes(int index) {
    long bytes = UnsafeLayout.structCell(fields.length, fields.length);
    for (ArrowColumn field : fields) {
      bytes += field.fieldBytes(index);
    }
    return bytes;
  }

  @Override
  int put(int index, byte[] out, int container, int cell, int free) {
    int end = free + UnsafeLayout.structCell(fields.length, fields.length);
    for (int field = 0; field < fields.length; field++) {
      end =
          fields[field].putField(
              index, out, free, field, free + UnsafeLayout.structCell(fields.length, field), end);
    }
    UnsafeLayout.point(out, container, cell, free, end - free);
    return end;
  }

  @Override
  public final ColumnVector getChild(int ordinal) {
    return fields[ordinal];
  }
}
