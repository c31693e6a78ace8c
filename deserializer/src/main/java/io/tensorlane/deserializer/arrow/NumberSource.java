package io.tensorlane.deserializer.arrow;

import io.tensorlane.format.HalfFloats;
import io.tensorlane.format.arrow.TimeUnits;
import java.util.function.LongUnaryOperator;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** Reads one stored value as the bits that Spark keeps for it. */
@FunctionalInterface
interface NumberSource {
  long read(long values, long index);

  static NumberSource ofInteger(ArrowType.Int type) {
    NumberSource signed =
        switch (type.getBitWidth()) {
          case 8 -> (values, index) -> Platform.getByte(null, values + index);
          case 16 -> (values, index) -> Platform.getShort(null, values + index * 2);
          case 32 -> (values, index) -> Platform.getInt(null, values + index * 4);
          default -> ofLong();
        };
    long mask = -1L >>> (Long.SIZE - type.getBitWidth());
    return type.getIsSigned() ? signed : signed.then(value -> value & mask);
  }

  static NumberSource ofLong() {
    return (values, index) -> Platform.getLong(null, values + index * Long.BYTES);
  }

  /** How to convert the stored type to the wanted one, or null if their bits are the same. */
  static @Nullable NumberSource conversion(ArrowType stored, DataType wanted) {
    if (stored instanceof ArrowType.Bool) {
      return (values, index) ->
          (Platform.getByte(null, values + (index >>> 3)) >>> (index & 7)) & 1;
    } else if (stored instanceof ArrowType.Int integer) {
      return integer.getBitWidth() == wanted.defaultSize() * Byte.SIZE ? null : ofInteger(integer);
    } else if (stored instanceof ArrowType.FloatingPoint floating) {
      return ofFloat(floating.getPrecision(), wanted instanceof DoubleType);
    } else if (stored instanceof ArrowType.FixedSizeBinary) {
      NumberSource single =
          (values, index) ->
              Float.floatToRawIntBits(
                  HalfFloats.fromBrain(Platform.getShort(null, values + index * 2)));
      return wanted instanceof DoubleType ? single.then(NumberSource::widen) : single;
    } else if (stored instanceof ArrowType.Decimal decimal) {
      int width = decimal.getBitWidth() / Byte.SIZE;
      return (values, index) -> Platform.getLong(null, values + index * width);
    } else if (stored instanceof ArrowType.Date date) {
      return date.getUnit() == DateUnit.DAY
          ? null
          : ofLong()
              .then(millis -> Math.toIntExact(Math.floorDiv(millis, TimeUnits.MILLIS_PER_DAY)));
    }
    long microsPerTick = TimeUnits.nanosPerTick(stored) / TimeUnits.NANOS_PER_MICRO;
    if (microsPerTick == 0) {
      return ofLong().then(nanos -> Math.floorDiv(nanos, TimeUnits.NANOS_PER_MICRO));
    }
    return microsPerTick == 1
        ? null
        : ofLong().then(ticks -> Math.multiplyExact(ticks, microsPerTick));
  }

  private static @Nullable NumberSource ofFloat(FloatingPointPrecision stored, boolean asDouble) {
    NumberSource single = (values, index) -> Platform.getInt(null, values + index * 4);
    if (stored == FloatingPointPrecision.HALF) {
      single =
          (values, index) ->
              Float.floatToRawIntBits(
                  HalfFloats.toFloat(Platform.getShort(null, values + index * 2)));
    } else if (stored == FloatingPointPrecision.DOUBLE || !asDouble) {
      return null;
    }
    return asDouble ? single.then(NumberSource::widen) : single;
  }

  private static long widen(long floatBits) {
    return Double.doubleToRawLongBits(Float.intBitsToFloat((int) floatBits));
  }

  default NumberSource then(LongUnaryOperator next) {
    return (values, index) -> next.applyAsLong(read(values, index));
  }
}
