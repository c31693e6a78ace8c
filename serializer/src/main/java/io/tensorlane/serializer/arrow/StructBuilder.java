package io.tensorlane.serializer.arrow;

import io.tensorlane.format.arrow.PlainTypes;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.types.CalendarIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.CalendarInterval;

/** Structs, and the types that are stored as structs. */
final class StructBuilder extends MembersBuilder {
  private final DataType given;
  private final int fieldCount;
  private final boolean nullsAreKept;

  StructBuilder(Target target, DataType given, Members members, boolean nullsAreKept) {
    super(target, members);
    this.given = PlainTypes.withoutUserType(given);
    this.fieldCount = ((StructType) PlainTypes.of(given)).size();
    this.nullsAreKept = nullsAreKept;
  }

  @Override
  void appendValue(SpecializedGetters from, int ordinal) {
    if (given instanceof StructType) {
      members.append(from.getStruct(ordinal, fieldCount));
    } else if (given instanceof CalendarIntervalType) {
      CalendarInterval interval = from.getInterval(ordinal);
      members.append(
          new GenericInternalRow(
              new Object[] {interval.months, interval.days, interval.microseconds}));
    } else {
      members.append(partsOfVariant(from.get(ordinal, given)));
    }
  }

  /** By reflection, because Spark 3.5 has no such class. */
  private static InternalRow partsOfVariant(Object variant) {
    try {
      Class<?> type = variant.getClass();
      return new GenericInternalRow(
          new Object[] {
            type.getMethod("getValue").invoke(variant),
            type.getMethod("getMetadata").invoke(variant)
          });
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This Spark's variant has unknown methods", e);
    }
  }

  @Override
  void appendNull() {
    if (!nullsAreKept) {
      throw target.unfit(
          "a struct is null, which this file format version would turn into zeros. Write a table"
              + " with file_format_version 2.1 or later.");
    }
    super.appendNull();
  }
}
