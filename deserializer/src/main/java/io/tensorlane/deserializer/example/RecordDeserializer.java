package io.tensorlane.deserializer.example;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;

/** Turns records into rows, on one thread. */
public interface RecordDeserializer {
  /** A fresh row, which shares no memory with {@code bytes} or with any other row. */
  InternalRow deserialize(byte[] bytes, int offset, int length);

  /** For a query that needs no column, such as a count: the data is not looked at. */
  static RecordDeserializer withoutColumns() {
    Object[] noValues = {};
    return (bytes, offset, length) -> new GenericInternalRow(noValues);
  }

  /** The whole record as one binary column. */
  static RecordDeserializer byteArray() {
    return (bytes, offset, length) ->
        new GenericInternalRow(new Object[] {Arrays.copyOfRange(bytes, offset, offset + length)});
  }
}
