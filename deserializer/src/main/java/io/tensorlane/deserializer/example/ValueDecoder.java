package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.row.RowBuffer;
import io.tensorlane.deserializer.wire.FeatureValues;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.FeatureKind;
import io.tensorlane.format.tfrecord.FloatDecimals;
import io.tensorlane.format.tfrecord.LittleEndian;
import io.tensorlane.format.tfrecord.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/** Converts one value of a feature to its column's type, or refuses if that would change it. */
final class ValueDecoder {
  private static final int LARGE_DECIMAL_BYTES = 16;

  private final ValueType type;
  private final boolean largeDecimal;

  ValueDecoder(ValueType type) {
    this.type = type;
    this.largeDecimal =
        type.sparkType() instanceof DecimalType decimal
            && decimal.precision() > Decimal.MAX_LONG_DIGITS();
  }

  String typeName() {
    return type.sparkType().simpleString();
  }

  /**
   * Sets a field of a struct to the next value.
   *
   * @param values null for a null field
   */
  void readField(@Nullable FeatureValues values, RowBuffer out, int struct, int cell) {
    int start = out.size();
    if (values != null) {
      readElement(values, out, struct, cell);
    } else if (largeDecimal) {
      out.point(struct, cell, start, 0);
    }
    padField(out, start);
  }

  /** In a struct, Spark keeps a fixed room for a large decimal, even for a null one. */
  void padField(RowBuffer out, int start) {
    while (largeDecimal && out.size() < start + LARGE_DECIMAL_BYTES) {
      out.reserve(Long.BYTES);
    }
  }

  /** Sets an element of an array to the next value. */
  void readElement(FeatureValues values, RowBuffer out, int container, int cell) {
    requireKind(values);
    switch (type.storage()) {
      case BOOLEAN -> out.putByte(cell, (byte) nextInRange(values, 0, 1));
      case BYTE -> out.putByte(cell, (byte) nextInRange(values, Byte.MIN_VALUE, Byte.MAX_VALUE));
      case SHORT ->
          out.putShort(cell, (short) nextInRange(values, Short.MIN_VALUE, Short.MAX_VALUE));
      case INT -> out.putInt(cell, (int) nextInRange(values, Integer.MIN_VALUE, Integer.MAX_VALUE));
      case LONG -> out.putLong(cell, values.nextLong());
      case UNSIGNED -> putUnsigned(values.nextLong(), out, container, cell);
      case FLOAT -> out.putInt(cell, values.nextFloatBits());
      case DOUBLE -> out.putLong(cell, Double.doubleToRawLongBits(nextDouble(values)));
      case DECIMAL -> putDecimal(nextDecimal(values).unscaledValue(), out, container, cell);
      case STRING, BINARY -> {
        int length = values.nextBytesLength();
        int start = out.reserve(length);
        values.takeBytes(out.bytes(), start, length);
        out.point(container, cell, start, length);
      }
    }
  }

  void putUnsigned(long bits, RowBuffer out, int container, int cell) {
    putDecimal(new BigInteger(Long.toUnsignedString(bits)), out, container, cell);
  }

  /** Sets all elements of an array to the next values. */
  void readElements(FeatureValues values, RowBuffer out, int array, int count) {
    int cell = RowBuffer.firstElementCell(array, count);
    if (LittleEndian.IS_NATIVE
        && type.storage() == ValueType.Storage.FLOAT
        && values.is(FeatureKind.FLOAT)) {
      values.takeBytes(out.bytes(), cell, count * Float.BYTES);
      return;
    }
    for (int i = 0; i < count; i++, cell += type.elementBytes()) {
      readElement(values, out, array, cell);
    }
  }

  private void requireKind(FeatureValues values) {
    if (!values.is(type.kind()) && !(values.is(FeatureKind.INT64) && acceptsIntegers())) {
      String fitting =
          switch (values.kind()) {
            case BYTES -> "string or binary";
            case FLOAT -> "float or double";
            case INT64 -> "bigint";
          };
      throw new UnfitDataException(
          "its kind is %s, which cannot be read as %s. Declare the values as %s."
              .formatted(values.kind().listName(), typeName(), fitting));
    }
  }

  private boolean acceptsIntegers() {
    return type.storage() == ValueType.Storage.DOUBLE
        || type.storage() == ValueType.Storage.DECIMAL;
  }

  private long nextInRange(FeatureValues values, long least, long greatest) {
    long value = values.nextLong();
    if (value < least || value > greatest) {
      throw outOfRange(value, "bigint");
    }
    return value;
  }

  private static double nextDouble(FeatureValues values) {
    if (values.is(FeatureKind.FLOAT)) {
      return Float.intBitsToFloat(values.nextFloatBits());
    }
    long value = values.nextLong();
    // The cast back saturates, which would hide the rounding of the greatest long.
    if ((long) (double) value != value || value == Long.MAX_VALUE) {
      throw new UnfitDataException(
          "a double cannot hold the value %d exactly. Declare the values as bigint or decimal."
              .formatted(value));
    }
    return (double) value;
  }

  private BigDecimal nextDecimal(FeatureValues values) {
    DecimalType decimal = (DecimalType) type.sparkType();
    BigDecimal value;
    if (values.is(FeatureKind.INT64)) {
      value = BigDecimal.valueOf(values.nextLong()).setScale(decimal.scale());
    } else {
      float number = Float.intBitsToFloat(values.nextFloatBits());
      if (!Float.isFinite(number)) {
        throw outOfRange(number, "float");
      }
      value = FloatDecimals.read(number, decimal.scale());
    }
    if (value.precision() > decimal.precision()) {
      throw outOfRange(value, values.is(FeatureKind.INT64) ? "bigint" : "float");
    }
    return value;
  }

  private void putDecimal(BigInteger unscaled, RowBuffer out, int container, int cell) {
    if (largeDecimal) {
      byte[] digits = unscaled.toByteArray();
      int start = out.reserve(digits.length);
      System.arraycopy(digits, 0, out.bytes(), start, digits.length);
      out.point(container, cell, start, digits.length);
    } else {
      out.putLong(cell, unscaled.longValueExact());
    }
  }

  private UnfitDataException outOfRange(Number value, String fittingType) {
    return new UnfitDataException(
        "the value %s is out of the range of %s. Declare the values as %s."
            .formatted(value, typeName(), fittingType));
  }
}
