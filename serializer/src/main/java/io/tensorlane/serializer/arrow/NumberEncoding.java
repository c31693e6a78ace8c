package io.tensorlane.serializer.arrow;

import io.tensorlane.format.arrow.HalfFloats;
import io.tensorlane.format.arrow.PlainTypes;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.format.arrow.TimeUnits;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.jspecify.annotations.Nullable;

/**
 * How a Spark number, date or time becomes a stored one of {@code width} bytes. The conversion
 * takes Spark's bits, throws {@link ArithmeticException} rather than lose anything, and is null if
 * the bits stay as they are.
 */
record NumberEncoding(int width, @Nullable LongUnaryOperator conversion) {
  /** Empty unless values of the given type can be stored in the field. */
  static Optional<NumberEncoding> of(DataType given, Field field) {
    ArrowType stored = field.getType();
    if (stored instanceof ArrowType.Int integer && PlainTypes.isIntegral(given)) {
      return Optional.of(ofInteger(given, integer));
    } else if (stored instanceof ArrowType.FloatingPoint floating) {
      return Optional.ofNullable(ofFloat(given, floating.getPrecision()));
    } else if (!SparkSchemas.plainTypeOf(field).equals(Optional.of(given))) {
      return Optional.empty();
    } else if (stored instanceof ArrowType.Date date) {
      return Optional.of(
          date.getUnit() == DateUnit.DAY
              ? new NumberEncoding(4, null)
              : new NumberEncoding(8, days -> days * TimeUnits.MILLIS_PER_DAY));
    } else if (stored instanceof ArrowType.Timestamp || stored instanceof ArrowType.Duration) {
      return Optional.of(ofTime(TimeUnits.nanosPerTick(stored) / TimeUnits.NANOS_PER_MICRO));
    }
    return Optional.empty();
  }

  private static NumberEncoding ofInteger(DataType given, ArrowType.Int stored) {
    int width = stored.getBitWidth() / Byte.SIZE;
    int unused = Long.SIZE - stored.getBitWidth();
    if (!stored.getIsSigned()) {
      return new NumberEncoding(
          width, value -> exact(value, value >= 0 && value << unused >>> unused == value));
    }
    return new NumberEncoding(
        width,
        width == given.defaultSize()
            ? null
            : value -> exact(value, value << unused >> unused == value));
  }

  private static @Nullable NumberEncoding ofFloat(DataType given, FloatingPointPrecision stored) {
    if (given instanceof DoubleType) {
      return stored == FloatingPointPrecision.DOUBLE ? new NumberEncoding(8, null) : null;
    } else if (PlainTypes.isIntegral(given)
        && given.defaultSize() < Long.BYTES
        && stored == FloatingPointPrecision.DOUBLE) {
      return new NumberEncoding(8, value -> Double.doubleToRawLongBits((double) value));
    } else if (!(given instanceof FloatType)) {
      return null;
    }
    return switch (stored) {
      case SINGLE -> new NumberEncoding(4, null);
      case DOUBLE ->
          new NumberEncoding(
              8, bits -> Double.doubleToRawLongBits(Float.intBitsToFloat((int) bits)));
      case HALF ->
          new NumberEncoding(
              2,
              bits -> {
                float value = Float.intBitsToFloat((int) bits);
                short half = HalfFloats.truncate(value);
                return exact(half, Float.compare(HalfFloats.toFloat(half), value) == 0);
              });
    };
  }

  private static NumberEncoding ofTime(long microsPerTick) {
    if (microsPerTick == 0) {
      return new NumberEncoding(8, micros -> Math.multiplyExact(micros, TimeUnits.NANOS_PER_MICRO));
    }
    return new NumberEncoding(
        8,
        microsPerTick == 1
            ? null
            : micros -> exact(micros / microsPerTick, micros % microsPerTick == 0));
  }

  private static long exact(long value, boolean isExact) {
    if (!isExact) {
      throw new ArithmeticException();
    }
    return value;
  }
}
