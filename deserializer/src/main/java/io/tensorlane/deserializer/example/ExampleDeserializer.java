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
import org.jspecify.annotations.Nullable;

/**
 * Turns an Example or SequenceExample into an {@code UnsafeRow} in two passes over its wire bytes.
 * The first notes where each wanted feature lies and steps over the rest by length. The second
 * decodes those features in column order.
 */
public final class ExampleDeserializer implements RecordDeserializer {
  private final RecordLayout layout;
  private final int[] ordinals;
  private final RecordType type;
  private final Spellings spellings;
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
    this.layout = layout;
    this.ordinals = ordinals.clone();
    this.type = type;
    this.spellings = spellings;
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
    int[] testedOrdinals = Arrays.stream(tested).map(position -> ordinals[position]).toArray();
    return new Selection(
        new ExampleDeserializer(layout, testedOrdinals, type, spellings),
        columns.select(tested),
        test);
  }

  private UnsafeRow rowOf(StructReader fields) {
    buffer.truncate(0);
    fields.readFields(buffer);
    return buffer.finishRow(fields.fieldCount());
  }

  /**
   * Finding only the tested features takes half as long as finding all, but a record that passes
   * must then be scanned again. So the latest results choose the way.
   */
  private final class Selection implements RecordSelector {
    private static final int MEMORY = 8;

    private final ExampleDeserializer testedAlone;
    private final StructReader testedAmongAll;
    private final Predicate<UnsafeRow> test;

    /** Records that passed less those that did not, within {@link #MEMORY} of 0. */
    private int balance;

    Selection(
        ExampleDeserializer testedAlone, StructReader testedAmongAll, Predicate<UnsafeRow> test) {
      this.testedAlone = testedAlone;
      this.testedAmongAll = testedAmongAll;
      this.test = test;
    }

    @Override
    public @Nullable UnsafeRow deserialize(byte[] bytes, int offset, int length) {
      if (balance < 0) {
        return passes(testedAlone.deserialize(bytes, offset, length))
            ? ExampleDeserializer.this.deserialize(bytes, offset, length)
            : null;
      }
      record.load(bytes, offset, length);
      return passes(rowOf(testedAmongAll)) ? rowOf(columns) : null;
    }

    private boolean passes(UnsafeRow tested) {
      boolean passes = test.test(tested);
      balance = passes ? Math.min(balance + 1, MEMORY) : Math.max(balance - 1, -MEMORY);
      return passes;
    }
  }
}
