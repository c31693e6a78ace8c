package io.tensorlane.serializer.example;

import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.Dtype;
import io.tensorlane.format.tfrecord.FloatDecimals;
import io.tensorlane.format.tfrecord.LittleEndian;
import io.tensorlane.format.tfrecord.Tags;
import io.tensorlane.format.tfrecord.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/** Prepends Spark values as the content of a feature's run, or refuses if that would lose one. */
final class ValueEncoder {
  /** A float holds every whole number up to this one. */
  private static final double EXACT_INTEGERS = 1 << 24;

  /** A float keeps apart all decimals of this many digits. */
  private static final int EXACT_DIGITS = 6;

  private final ValueType.Storage storage;
  private final DataType sparkType;

  ValueEncoder(ValueType type) {
    this.storage = type.storage();
    this.sparkType = type.sparkType();
  }

  /** Prepends one of a list's values: a number is packed, and a byte string is a field. */
  void prependValue(SpecializedGetters source, int index, ReverseBuffer out) {
    int sizeBefore = out.size();
    prependBare(source, index, out);
    if (storage == ValueType.Storage.STRING || storage == ValueType.Storage.BINARY) {
      out.wrap(Tags.RUN, sizeBefore);
    }
  }

  /** Prepends a value with no tag or length. */
  void prependBare(SpecializedGetters source, int index, ReverseBuffer out) {
    switch (storage) {
      case BOOLEAN -> out.prependVarint(source.getBoolean(index) ? 1 : 0);
      case BYTE -> out.prependVarint(source.getByte(index));
      case SHORT -> out.prependVarint(source.getShort(index));
      case INT -> out.prependVarint(source.getInt(index));
      case LONG -> out.prependVarint(source.getLong(index));
      case UNSIGNED -> out.prependVarint(unsignedBits(source, index));
      case FLOAT -> out.prependFloat(source.getFloat(index));
      case DOUBLE -> out.prependFloat(narrow(source.getDouble(index)));
      case DECIMAL -> {
        DecimalType decimal = (DecimalType) sparkType;
        out.prependFloat(
            narrow(
                source.getDecimal(index, decimal.precision(), decimal.scale()).toJavaBigDecimal(),
                decimal.scale()));
      }
      case STRING, BINARY -> prependBytes(source, index, out);
    }
  }

  void prependValues(ArrayData array, ReverseBuffer out) {
    requireNoNulls(array);
    int count = array.numElements();
    if (storage == ValueType.Storage.LONG && array instanceof UnsafeArrayData longs) {
      out.prependVarints(longs);
    } else if (storage == ValueType.Storage.FLOAT
        && LittleEndian.IS_NATIVE
        && array instanceof UnsafeArrayData floats) {
      long length = (long) count * Float.BYTES;
      // prependRoom has checked the target, and the source is the array's own element region.
      int at = out.prependRoom(length);
      long first = floats.getBaseOffset() + UnsafeArrayData.calculateHeaderPortionInBytes(count);
      Platform.copyMemory(
          floats.getBaseObject(),
          first,
          out.bytes(),
          LittleEndian.address(out.bytes(), at, (int) length),
          length);
    } else {
      for (int i = count - 1; i >= 0; i--) {
        prependValue(array, i, out);
      }
    }
  }

  /**
   * Rounds, unless that moves the value by 1 or more. Where floats lie 4 or more apart, any move is
   * refused: there a run of values, such as the times within one second, can all be close to the
   * same float.
   */
  static float narrow(double value) {
    float narrowed = (float) value;
    double size = Math.abs(value);
    if (size > EXACT_INTEGERS
        && narrowed != value
        && (size > 2 * EXACT_INTEGERS || Math.abs(narrowed - value) >= 1)) {
      throw Float.isInfinite(narrowed)
          ? new UnfitDataException(
              "the value %s is too large for a float, the only fractional type that TFRecord has. Scale it, or cast it to a string."
                  .formatted(value))
          : changed(BigDecimal.valueOf(value), new BigDecimal(narrowed));
    }
    return narrowed;
  }

  private static float narrow(BigDecimal value, int scale) {
    float narrowed = value.floatValue();
    if (value.precision() > EXACT_DIGITS || value.scale() != scale) {
      BigDecimal read = FloatDecimals.read(narrowed, scale);
      if (read.compareTo(value) != 0) {
        throw changed(value, read);
      }
    }
    return narrowed;
  }

  private static UnfitDataException changed(BigDecimal value, BigDecimal read) {
    return new UnfitDataException(
        "the value %s would read back as %s, because TFRecord has only 32-bit floats. Cast it to bigint, to string, or to float to accept the rounding."
            .formatted(value.toPlainString(), read.toPlainString()));
  }

  static long unsignedBits(SpecializedGetters source, int index) {
    BigInteger value = source.getDecimal(index, 20, 0).toJavaBigInteger();
    if (value.signum() < 0 || value.bitLength() > Long.SIZE) {
      throw outOfRange(value, Dtype.UINT64);
    }
    return value.longValue();
  }

  static UnfitDataException outOfRange(Number value, Dtype dtype) {
    return new UnfitDataException(
        "the value %s is out of the range of its feature's %s. Cast the column."
            .formatted(value, dtype));
  }

  static void requireNoNulls(ArrayData array) {
    if (array instanceof UnsafeArrayData unsafe && !hasNullBit(unsafe)) {
      return;
    }
    for (int i = 0; i < array.numElements(); i++) {
      if (array.isNullAt(i)) {
        throw nullElement(i);
      }
    }
  }

  static UnfitDataException nullElement(int index) {
    return new UnfitDataException(
        "array element %d is null, and a TFRecord list cannot hold a null. Remove nulls with array_compact(), or replace them with transform()."
            .formatted(index));
  }

  private static boolean hasNullBit(UnsafeArrayData array) {
    long bitmapBytes = UnsafeArrayData.calculateHeaderPortionInBytes(array.numElements());
    long bits = 0;
    for (long at = Long.BYTES; at < bitmapBytes; at += Long.BYTES) {
      bits |= Platform.getLong(array.getBaseObject(), array.getBaseOffset() + at);
    }
    return bits != 0;
  }

  /** Unsafe containers hold binary as they hold strings, and give out a string without copying. */
  private void prependBytes(SpecializedGetters source, int index, ReverseBuffer out) {
    if (source instanceof UnsafeRow row) {
      // The field is the value's offset above its length. This spares a string object.
      long field = row.getLong(index);
      out.prependMemory(row.getBaseObject(), row.getBaseOffset() + (field >> 32), (int) field);
      return;
    }
    UTF8String value =
        storage == ValueType.Storage.STRING || source instanceof UnsafeArrayData
            ? source.getUTF8String(index)
            : UTF8String.fromBytes(source.getBinary(index));
    out.prependMemory(value.getBaseObject(), value.getBaseOffset(), value.numBytes());
  }
}
