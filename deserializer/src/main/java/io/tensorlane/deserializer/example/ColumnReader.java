package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.row.RowBuffer;

/** Reads one column of the current record into a field of a row or struct. */
interface ColumnReader {
  /** False if the value is null, which the caller then marks. */
  boolean read(RowBuffer out, int container, int cell);
}
