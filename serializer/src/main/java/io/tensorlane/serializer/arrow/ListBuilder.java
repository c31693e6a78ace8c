package io.tensorlane.serializer.arrow;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** Lists of any of Arrow's three kinds. */
class ListBuilder extends ColumnBuilder {
  private final OffsetsBuilder offsets;
  private final ColumnBuilder elements;
  private final boolean vector;
  private final List<LeafProfile> below;

  ListBuilder(Target target, ColumnBuilder elements) {
    super(target);
    this.offsets = new OffsetsBuilder(target);
    this.elements = elements;
    this.vector = target.type() instanceof ArrowType.FixedSizeList;
    this.below = elements.profiles();
  }

  @Override
  void appendValue(SpecializedGetters from, int ordinal) {
    ArrayData array = arrayOf(from, ordinal);
    offsets.append(array.numElements());
    if (array.numElements() == 0) {
      below.forEach(LeafProfile::addGap);
    } else if (vector
        && array.isNullAt(0)
        && IntStream.range(0, array.numElements()).allMatch(array::isNullAt)) {
      throw target.unfit(
          "a vector holds nothing but nulls, which Lance may be unable to read back. Make the"
              + " vector itself null.");
    }
    elements.appendAll(array);
  }

  final void requireLength(int length) {
    offsets.require(length);
  }

  ArrayData arrayOf(SpecializedGetters from, int ordinal) {
    return from.getArray(ordinal);
  }

  @Override
  List<LeafProfile> profiles() {
    return vector ? super.profiles() : below;
  }

  @Override
  long widestBytes() {
    return offsets.blankLength() * elements.widestBytes();
  }

  @Override
  void appendBlank() {
    offsets.append(offsets.blankLength());
    if (!vector) {
      below.forEach(LeafProfile::addGap);
    }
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
