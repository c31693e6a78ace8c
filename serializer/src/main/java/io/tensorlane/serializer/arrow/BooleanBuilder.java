package io.tensorlane.serializer.arrow;

import java.util.BitSet;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;

/** Booleans, one bit each. */
final class BooleanBuilder extends ColumnBuilder {
  private final BitSet falses = new BitSet();
  private final GrowingBuffer values;

  BooleanBuilder(Target target) {
    super(target);
    values = target.memory().newBuffer();
  }

  @Override
  void appendValue(SpecializedGetters from, int ordinal) {
    falses.set(count(), !from.getBoolean(ordinal));
    target.memory().used++;
  }

  @Override
  void appendBlank() {
    falses.set(count());
  }

  @Override
  void finishValues(BatchParts parts) {
    Bits.moveInverted(falses, count(), values);
    parts.add(values);
  }
}
