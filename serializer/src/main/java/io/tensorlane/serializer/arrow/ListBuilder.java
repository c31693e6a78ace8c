package io.tensorlane.serializer.arrow;

import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** Lists of any of Arrow's three kinds. */
final class ListBuilder extends ColumnBuilder {
  private final OffsetsBuilder offsets;
  private final ColumnBuilder elements;

  ListBuilder(Target target, ColumnBuilder elements) {
    super(target);
    this.offsets = new OffsetsBuilder(target);
    this.elements = elements;
  }

  @Override
  void appendValue(SpecializedGetters from, int ordinal) {
    ArrayData array = from.getArray(ordinal);
    offsets.append(array.numElements());
    elements.appendAll(array);
  }

  @Override
  void appendBlank() {
    offsets.append(offsets.blankLength());
    for (int element = 0; element < offsets.blankLength(); element++) {
      elements.appendPlaceholder();
    }
  }

  @Override
  void finishValues(BatchParts parts) {
    offsets.finish(parts);
    elements.finish(parts);
  }
}
