package io.tensorlane.serializer.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tensorlane.format.DataException;
import io.tensorlane.format.tfrecord.Tags;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;

/** Prepends one map entry: the key, which is encoded once, and then the value. */
final class EntryWriter implements FieldWriter {
  /** Prepends the Feature or FeatureList for a value that is not null. */
  @FunctionalInterface
  interface Value {
    void prepend(SpecializedGetters source, int index, ReverseBuffer out);
  }

  private final String column;
  private final int ordinal;
  private final byte[] keyField;
  private final Value value;

  EntryWriter(String column, String key, int ordinal, Value value) {
    this.column = column;
    this.ordinal = ordinal;
    this.value = value;
    ReverseBuffer field = new ReverseBuffer();
    field.prepend(key.getBytes(UTF_8));
    field.wrap(Tags.KEY, 0);
    this.keyField = Arrays.copyOfRange(field.bytes(), field.start(), field.bytes().length);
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
    out.wrap(Tags.VALUE, sizeBefore);
    out.prepend(keyField);
    out.wrap(Tags.ENTRY, sizeBefore);
  }
}
