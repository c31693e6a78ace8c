package io.tensorlane.serializer.arrow;

import io.tensorlane.format.arrow.SparkSchemas;
import java.util.function.LongUnaryOperator;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** Integers, floats, dates and times. */
final class NumberBuilder extends ColumnBuilder {
  private enum Getter {
    BYTE,
    SHORT,
    INT,
    LONG,
    FLOAT,
    DOUBLE
  }

  private final DataType given;
  private final Getter getter;
  private final int width;
  private final @Nullable LongUnaryOperator conversion;
  private final GrowingBuffer values;

  NumberBuilder(Target target, DataType given, NumberEncoding encoding) {
    super(target);
    this.given = given;
    this.getter =
        switch (given.defaultSize()) {
          case 1 -> Getter.BYTE;
          case 2 -> Getter.SHORT;
          case 4 -> given instanceof FloatType ? Getter.FLOAT : Getter.INT;
          default -> given instanceof DoubleType ? Getter.DOUBLE : Getter.LONG;
        };
    this.width = encoding.width();
    this.conversion = encoding.conversion();
    this.values = target.memory().newBuffer();
  }

  @Override
  void appendValue(SpecializedGetters from, int ordinal) {
    long bits =
        switch (getter) {
          case BYTE -> from.getByte(ordinal);
          case SHORT -> from.getShort(ordinal);
          case INT -> from.getInt(ordinal);
          case LONG -> from.getLong(ordinal);
          case FLOAT -> Float.floatToRawIntBits(from.getFloat(ordinal));
          case DOUBLE -> Double.doubleToRawLongBits(from.getDouble(ordinal));
        };
    try {
      values.appendNumber(conversion == null ? bits : conversion.applyAsLong(bits), width);
    } catch (ArithmeticException e) {
      throw target.unfit(
          "the %s %s cannot be stored exactly as the column's stored type, %s. To store Spark's own type, give a new table or an overwrite the option overwriteSchema=true."
              .formatted(
                  given.simpleString(),
                  CatalystTypeConverters.convertToScala(from.get(ordinal, given), given),
                  SparkSchemas.describe(target.field())));
    }
  }

  @Override
  void appendAll(ArrayData elements) {
    if (conversion != null || !(elements instanceof UnsafeArrayData array)) {
      super.appendAll(elements);
      return;
    }
    int count = array.numElements();
    long cells = array.getBaseOffset() + UnsafeArrayData.calculateHeaderPortionInBytes(count);
    long nullBits = 0;
    for (long word = array.getBaseOffset() + Long.BYTES; word < cells; word += Long.BYTES) {
      nullBits |= Platform.getLong(array.getBaseObject(), word);
    }
    if (nullBits != 0) {
      super.appendAll(elements);
      return;
    }
    long bytes = (long) count * width;
    Platform.copyMemory(array.getBaseObject(), cells, null, values.append(bytes), bytes);
    countValues(count);
  }

  @Override
  void appendFields(RowRun rows, int field) {
    if (conversion != null) {
      super.appendFields(rows, field);
      return;
    }
    long address = values.append((long) rows.size() * width);
    for (int row = 0; row < rows.size(); row++) {
      // The next value overwrites the bytes beyond this one's width.
      Platform.putLong(null, address + (long) row * width, rows.cell(row, field));
    }
    countFields(rows, field);
  }

  @Override
  long widestBytes() {
    return width;
  }

  @Override
  void appendBlank() {
    values.appendNumber(0, width);
  }

  @Override
  void finishValues(BatchParts parts) {
    parts.add(values);
  }
}
