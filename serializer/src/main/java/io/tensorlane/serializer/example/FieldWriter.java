package io.tensorlane.serializer.example;

import org.apache.spark.sql.catalyst.InternalRow;

/** Prepends the map entries for one field of a row or struct. A null has no entry. */
@FunctionalInterface
interface FieldWriter {
  void prepend(InternalRow row, ReverseBuffer out);
}
