package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.row.RowBuffer;
import io.tensorlane.deserializer.wire.RecordIndex;
import io.tensorlane.format.tfrecord.Layout;
import io.tensorlane.format.tfrecord.RecordLayout;
import io.tensorlane.format.tfrecord.RecordType;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Turns an Example or SequenceExample into an {@code UnsafeRow} in two passes over its wire bytes.
 * The first notes where each wanted feature lies and steps over the rest by length. The second
 * decodes those features in column order.
 */
public final class ExampleDeserializer implements RecordDeserializer {
  private final RecordIndex record;
  private final StructReader columns;
  private final RowBuffer buffer = new RowBuffer();

  /**
   * Prepares to read some of the columns.
   *
   * @param layout all columns of the data, since what one means can depend on another
   * @param ordinals the columns of the layout that a row holds
   */
  public ExampleDeserializer(
      RecordLayout layout, int[] ordinals, RecordType type, Spellings spellings) {
    FeatureSlots slots = new FeatureSlots(layout, spellings);
    record = new RecordIndex(type, slots.sieve(), slots::ofFeature, slots::ofFeatureList);
    List<Layout> wanted = Arrays.stream(ordinals).mapToObj(layout.root().fields()::get).toList();
    columns = new ReaderBuilder(record, slots).struct(wanted);
  }

  @Override
  public UnsafeRow deserialize(byte[] bytes, int offset, int length) {
    record.load(bytes, offset, length);
    return rowOf(columns);
  }

  /**
   * A view that decodes some fields first, and the others only if those pass a test.
   *
   * @param tested positions in this deserializer's rows, which make up the row that is tested
   */
  public RecordSelector where(int[] tested, Predicate<UnsafeRow> test) {
    StructReader first = columns.select(tested);
    return (bytes, offset, length) -> {
      record.load(bytes, offset, length);
      return test.test(rowOf(first)) ? rowOf(columns) : null;
    };
  }

  private UnsafeRow rowOf(StructReader fields) {
    buffer.truncate(0);
    fields.readFields(buffer);
    return buffer.finishRow(fields.fieldCount());
  }
}
