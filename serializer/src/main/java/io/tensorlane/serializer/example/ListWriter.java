package io.tensorlane.serializer.example;

import io.tensorlane.format.DataException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;

/** Prepends the entry of an array or a vector. */
final class ListWriter implements FieldWriter {
  /** Prepends the Feature or FeatureList for a value that is not null. */
  @FunctionalInterface
  interface Value {
    void prepend(SpecializedGetters source, int index, ReverseBuffer out);
  }

  private final String column;
  private final EntryKey key;
  private final int ordinal;
  private final Value value;

  ListWriter(String column, String key, int ordinal, Value value) {
    this.column = column;
    this.key = new EntryKey(key);
    this.ordinal = ordinal;
    this.value = value;
  }

  @Override
  public void prepend(InternalRow row, ReverseBuffer out) {
    if (row.isNullAt(ordinal)) {
      return;
    }
    int sizeBefore = out.size();
    try {
      value.prepend(row, ordinal, out);
    } catch (DataException e) {
      throw e.inColumn(column);
    }
    key.wrapValue(out, sizeBefore);
  }
}
