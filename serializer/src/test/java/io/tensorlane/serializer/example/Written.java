package io.tensorlane.serializer.example;

import io.tensorlane.serializer.framing.RecordWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;

final class Written {
  private Written() {}

  /** The data of the record that a row becomes, without its frame. */
  static byte[] record(RecordSerializer serializer, InternalRow row) throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (RecordWriter writer = new RecordWriter(file)) {
      serializer.write(row, writer);
    }
    return Arrays.copyOfRange(file.toByteArray(), 12, file.size() - 4);
  }
}
