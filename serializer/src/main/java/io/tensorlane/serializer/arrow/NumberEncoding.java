package io.tensorlane.serializer.arrow;

import io.tensorlane.format.HalfFloats;
import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.format.arrow.PlainTypes;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.format.arrow.TimeUnits;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import org.apache.arrow.vector.types.DateUnit;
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
  /**
   * Empty unless values of the given type can be stored in the field.
   *
   * @param rounds whether a float may become the nearest that the field holds
   */
  static Optional<NumberEncoding> of(DataType given, Field field, boolean rounds) {
    ArrowType stored = field.getType();
    if (stored instanceof ArrowType.Int integer && PlainTypes.isIntegral(given)) {
      return Optional.of(ofInteger(given, integer));
    } else if (stored instanceof ArrowType.FloatingPoint || FieldKeys.isBfloat16(field)) {
      return Optional.ofNullable(ofFloat(given, FloatFormat.of(stored), rounds));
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

  private enum FloatFormat {
    HALF,
    BRAIN,
    SINGLE,
    DOUBLE;

    static FloatFormat of(ArrowType stored) {
      return stored instanceof ArrowType.FloatingPoint floating
          ? valueOf(floating.getPrecision().name())
          : BRAIN;
    }

    int width() {
      return this == DOUBLE ? 8 : this == SINGLE ? 4 : 2;
    }

    long nearest(double value) {
      return switch (this) {
        case HALF -> HalfFloats.toHalf(value);
        case BRAIN -> HalfFloats.toBrain(value);
        case SINGLE -> Float.floatToRawIntBits((float) value);
        case DOUBLE -> Double.doubleToRawLongBits(value);
      };
    }

    double valueOf(long bits) {
      return switch (this) {
        case HALF -> HalfFloats.toFloat((short) bits);
        case BRAIN -> HalfFloats.fromBrain((short) bits);
        case SINGLE -> Float.intBitsToFloat((int) bits);
        case DOUBLE -> Double.longBitsToDouble(bits);
      };
    }
  }

  private static @Nullable NumberEncoding ofFloat(
      DataType given, FloatFormat stored, boolean rounds) {
    boolean whole = PlainTypes.isIntegral(given);
    FloatFormat own = given instanceof FloatType ? FloatFormat.SINGLE : FloatFormat.DOUBLE;
    if (!(whole || given instanceof FloatType || given instanceof DoubleType)) {
      return null;
    } else if (!whole && own == stored) {
      return new NumberEncoding(stored.width(), null);
    } else if (!(rounds
        || given instanceof FloatType
        || (whole && given.defaultSize() < Long.BYTES && stored == FloatFormat.DOUBLE))) {
      return null;
    }
    return new NumberEncoding(
        stored.width(),
        bits -> {
          double value = whole ? (double) bits : own.valueOf(bits);
          long nearest = stored.nearest(value);
          double kept = stored.valueOf(nearest);
          return exact(
              nearest, Double.compare(kept, value) == 0 || (rounds && Double.isFinite(kept)));
        });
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
