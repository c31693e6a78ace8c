package io.tensorlane.serializer.example;

import io.tensorlane.format.UnfitDataException;
import io.tensorlane.serializer.framing.RecordWriter;
import java.io.IOException;
import org.apache.spark.sql.catalyst.InternalRow;

/** Writes rows as records, on one thread. */
public interface RecordSerializer {
  void write(InternalRow row, RecordWriter out) throws IOException;

  /** The row's one binary column is the record. */
  static RecordSerializer byteArray(String column) {
    return (row, out) -> {
      if (row.isNullAt(0)) {
        throw new UnfitDataException("a ByteArray record cannot be null. Filter out the null rows.")
            .inColumn(column);
      }
      byte[] record = row.getBinary(0);
      out.write(record, 0, record.length);
    };
  }
}
