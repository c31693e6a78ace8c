package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.row.RowBuffer;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** Turns every record into a row. */
public interface RecordDeserializer extends RecordSelector {
  /** A fresh row, which shares no memory with {@code bytes} or with any other row. */
  @Override
  UnsafeRow deserialize(byte[] bytes, int offset, int length);

  /** For a query that needs no column, such as a count: the data is not looked at. */
  static RecordDeserializer withoutColumns() {
    byte[] noFields = {};
    return (bytes, offset, length) -> {
      UnsafeRow row = new UnsafeRow(0);
      row.pointTo(noFields, 0);
      return row;
    };
  }

  /** The whole record as one binary column. */
  static RecordDeserializer byteArray() {
    RowBuffer buffer = new RowBuffer();
    return (bytes, offset, length) -> {
      buffer.truncate(0);
      int row = buffer.startStruct(1);
      int value = buffer.reserve(length);
      System.arraycopy(bytes, offset, buffer.bytes(), value, length);
      buffer.point(row, RowBuffer.structCell(row, 1, 0), value, length);
      return buffer.finishRow(1);
    };
  }
}
