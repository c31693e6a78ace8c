package io.tensorlane.serializer.arrow;

import java.util.BitSet;
import java.util.List;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** Collects the values of one Arrow field for a batch. */
abstract class ColumnBuilder {
  final Target target;
  private final boolean nullable;
  private final BitSet nulls = new BitSet();
  private final GrowingBuffer validity;
  final LeafProfile profile = new LeafProfile(this);
  private long finishedCount;
  private int count;

  ColumnBuilder(Target target) {
    this.target = target;
    this.nullable = target.field().isNullable();
    this.validity = target.memory().newBuffer();
  }

  /** Appends a value that is not null. */
  abstract void appendValue(SpecializedGetters from, int ordinal);

  /** Appends what stands in the buffers where there is no value: a zero, or nothing. */
  abstract void appendBlank();

  /** Hands over all buffers but the validity bits, and then the children's. */
  abstract void finishValues(BatchParts parts);

  final void append(SpecializedGetters from, int ordinal) {
    if (from.isNullAt(ordinal)) {
      appendNull();
    } else {
      appendValue(from, ordinal);
      count++;
    }
  }

  void appendAll(ArrayData elements) {
    for (int element = 0; element < elements.numElements(); element++) {
      append(elements, element);
    }
  }

  void appendFields(RowRun rows, int field) {
    for (int row = 0; row < rows.size(); row++) {
      append(rows.row(row), field);
    }
  }

  void appendNull() {
    markNull(count);
    appendPlaceholder();
  }

  /** Fills the slot below a null struct. */
  final void appendAbsent() {
    if (nullable) {
      appendNull();
    } else {
      appendPlaceholder();
    }
  }

  /** Appends a value that is not null, and that no reader will see. */
  final void appendPlaceholder() {
    appendBlank();
    count++;
  }

  /** The profiles of the innermost fields at or below this one, depth first. */
  List<LeafProfile> profiles() {
    return List.of(profile);
  }

  /** The size of the batch's largest value, if this is an innermost field. */
  long widestBytes() {
    return 2L * Long.BYTES;
  }

  final long totalCount() {
    return finishedCount + count;
  }

  final int count() {
    return count;
  }

  /** Counts values that were appended in bulk. */
  final void countValues(int added) {
    count = Math.addExact(count, added);
  }

  /** Counts fields that were appended in bulk, with a blank for each null. */
  final void countFields(RowRun rows, int field) {
    for (int first = 0; first < rows.size(); first += Long.SIZE) {
      long absent = 0;
      for (int row = first; row < Math.min(rows.size(), first + Long.SIZE); row++) {
        absent |= rows.absence(row, field) << row;
      }
      for (; absent != 0; absent &= absent - 1) {
        markNull(count + first + Long.numberOfTrailingZeros(absent));
      }
    }
    countValues(rows.size());
  }

  private void markNull(int index) {
    if (!nullable) {
      throw target.unfit("a value is null, but the table does not allow that");
    }
    nulls.set(index);
  }

  final void finish(BatchParts parts) {
    parts.nodes().add(new ArrowFieldNode(count, nulls.cardinality()));
    Bits.moveInverted(nulls, count, validity);
    parts.add(validity);
    finishValues(parts);

    finishedCount += count;
    count = 0;
  }
}
