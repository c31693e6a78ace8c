package io.tensorlane.serializer.arrow;

import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;

/** Arrow's null type, which has no buffers. */
final class NullBuilder extends ColumnBuilder {
  NullBuilder(Target target) {
    super(target);
  }

  @Override
  void appendValue(SpecializedGetters from, int ordinal) {
    throw target.unfit("the table allows only nulls here");
  }

  @Override
  void appendBlank() {}

  @Override
  void finishValues(BatchParts parts) {}
}
