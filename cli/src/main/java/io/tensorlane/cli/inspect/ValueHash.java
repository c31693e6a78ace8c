package io.tensorlane.cli.inspect;

import java.io.Serializable;
import java.math.BigDecimal;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Hashes a value by what it means, not by its type: 1 is 1.0, a string is its bytes, and a null
 * field is an absent one. Spark's own hashes cannot tell where a null stands, or where a list ends.
 */
final class ValueHash implements Serializable {
  static final long NULL = 0;

  private static final long serialVersionUID = 1L;

  // Keep values of different kinds apart.
  private static final long INTEGER = 1;
  private static final long FRACTION = 2;
  private static final long BYTES = 3;
  private static final long ARRAY = 4;
  private static final long MAP = 5;
  private static final long STRUCT = 6;
  private static final long OTHER = 7;

  private final boolean asFeatures;

  /** As features, floats have 32 bits and a struct of nulls is null. */
  ValueHash(boolean asFeatures) {
    this.asFeatures = asFeatures;
  }

  /** The share of a field in its struct or row. Shares are added, so their order does not count. */
  long ofField(InternalRow row, int ordinal, StructField field) {
    long value = of(row, ordinal, field.dataType());
    return value == NULL ? NULL : XXH64.hashLong(value, field.name().hashCode());
  }

  private long of(SpecializedGetters from, int ordinal, DataType type) {
    if (from.isNullAt(ordinal)) {
      return NULL;
    } else if (type instanceof UserDefinedType<?> udt) {
      return of(from, ordinal, udt.sqlType());
    } else if (type instanceof ArrayType array) {
      return ofArray(from.getArray(ordinal), array.elementType());
    } else if (type instanceof MapType map) {
      return ofMap(from.getMap(ordinal), map);
    } else if (type instanceof StructType struct) {
      InternalRow fields = from.getStruct(ordinal, struct.size());
      long sum = asFeatures ? NULL : STRUCT;
      for (int i = 0; i < struct.size(); i++) {
        sum += ofField(fields, i, struct.fields()[i]);
      }
      return sum;
    }
    return ofScalar(from.get(ordinal, type));
  }

  private long ofArray(ArrayData elements, DataType type) {
    long hash = ARRAY;
    for (int i = 0; i < elements.numElements(); i++) {
      hash = XXH64.hashLong(of(elements, i, type), hash);
    }
    return hash;
  }

  private long ofMap(MapData entries, MapType type) {
    long sum = MAP;
    for (int i = 0; i < entries.numElements(); i++) {
      sum +=
          XXH64.hashLong(
              of(entries.valueArray(), i, type.valueType()),
              of(entries.keyArray(), i, type.keyType()));
    }
    return sum;
  }

  private long ofScalar(Object value) {
    if (value instanceof Float || value instanceof Double) {
      return ofFloat(((Number) value).doubleValue());
    } else if (value instanceof Number integer) {
      return XXH64.hashLong(integer.longValue(), INTEGER);
    } else if (value instanceof UTF8String text) {
      return XXH64.hashUTF8String(text, BYTES);
    } else if (value instanceof byte[] bytes) {
      return XXH64.hashUTF8String(UTF8String.fromBytes(bytes), BYTES);
    } else if (value instanceof Boolean flag) {
      return XXH64.hashLong(flag ? 1 : 0, INTEGER);
    } else if (value instanceof Decimal decimal) {
      return ofDecimal(decimal.toJavaBigDecimal().stripTrailingZeros());
    }
    return XXH64.hashUTF8String(UTF8String.fromString(value.toString()), OTHER);
  }

  private long ofDecimal(BigDecimal value) {
    if (!asFeatures && value.scale() <= 0 && value.toBigInteger().bitLength() < Long.SIZE) {
      return XXH64.hashLong(value.longValue(), INTEGER);
    }
    boolean fitsDouble = BigDecimal.valueOf(value.doubleValue()).compareTo(value) == 0;
    return asFeatures || fitsDouble
        ? ofFloat(value.doubleValue())
        : XXH64.hashUTF8String(UTF8String.fromString(value.toString()), OTHER);
  }

  private long ofFloat(double given) {
    double value = asFeatures ? (float) given : given;
    long bits = Double.doubleToLongBits(value);
    boolean whole =
        Math.abs(value) < 0x1p63 && Double.doubleToLongBits((double) (long) value) == bits;
    return whole ? XXH64.hashLong((long) value, INTEGER) : XXH64.hashLong(bits, FRACTION);
  }
}
