package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.row.RowBuffer;
import io.tensorlane.deserializer.wire.RecordIndex;
import java.util.Arrays;

/** Reads a row, or a struct from its {@code outer/inner} features. */
final class StructReader implements ColumnReader {
  private final RecordIndex record;
  private final ColumnReader[] fields;
  private final DirectScalars direct;

  StructReader(RecordIndex record, ColumnReader[] fields) {
    this.record = record;
    this.direct = new DirectScalars(record, fields);
    this.fields = fields;
  }

  StructReader select(int[] ordinals) {
    return new StructReader(
        record,
        Arrays.stream(ordinals).mapToObj(ordinal -> fields[ordinal]).toArray(ColumnReader[]::new));
  }

  int fieldCount() {
    return fields.length;
  }

  /** A struct leaves no trace of its own in a record, so it is null when all its fields are. */
  @Override
  public boolean read(RowBuffer out, int container, int cell) {
    int struct = out.size();
    if (!readFields(out)) {
      out.truncate(struct);
      return false;
    }
    out.pointToRest(container, cell, struct);
    return true;
  }

  /** Appends the struct, and tells whether any field has a value. */
  boolean readFields(RowBuffer out) {
    int struct = out.startStruct(fields.length);
    int cell = RowBuffer.structCell(struct, fields.length, 0);
    boolean anyValue = false;
    for (int field = 0; field < fields.length; field++, cell += Long.BYTES) {
      if (direct.read(field, out, struct, cell) || fields[field].read(out, struct, cell)) {
        anyValue = true;
      } else {
        out.setFieldNull(struct, field);
      }
    }
    return anyValue;
  }
}
