package io.tensorlane.format.tfrecord;

import java.util.Optional;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.VarcharType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.jspecify.annotations.Nullable;

/** A Spark type that is one value of a feature, with the way that Spark holds it in memory. */
public record ValueType(Storage storage, DataType sparkType) {

  /** Spark's in-memory forms, and the feature kind that each is written as. */
  public enum Storage {
    BOOLEAN(FeatureKind.INT64, 1),
    BYTE(FeatureKind.INT64, 1),
    SHORT(FeatureKind.INT64, 2),
    INT(FeatureKind.INT64, 4),
    LONG(FeatureKind.INT64, 8),
    /** A decimal whose value is the 64 bits without a sign. */
    UNSIGNED(FeatureKind.INT64, 8),
    FLOAT(FeatureKind.FLOAT, 4),
    DOUBLE(FeatureKind.FLOAT, 8),
    DECIMAL(FeatureKind.FLOAT, 8),
    STRING(FeatureKind.BYTES, 8),
    BINARY(FeatureKind.BYTES, 8);

    private final FeatureKind kind;
    private final int elementBytes;

    Storage(FeatureKind kind, int elementBytes) {
      this.kind = kind;
      this.elementBytes = elementBytes;
    }
  }

  public static final ValueType DOUBLE = new ValueType(Storage.DOUBLE, DataTypes.DoubleType);

  public static final ValueType LONG = new ValueType(Storage.LONG, DataTypes.LongType);
  public static final ValueType BINARY = new ValueType(Storage.BINARY, DataTypes.BinaryType);

  static Optional<ValueType> of(DataType type) {
    return Optional.ofNullable(storageOf(type)).map(storage -> new ValueType(storage, type));
  }

  public FeatureKind kind() {
    return storage.kind;
  }

  /** The width of an element in Spark's {@code UnsafeArrayData}. */
  public int elementBytes() {
    return storage.elementBytes;
  }

  private static @Nullable Storage storageOf(DataType type) {
    if (type instanceof BooleanType) {
      return Storage.BOOLEAN;
    } else if (type instanceof ByteType) {
      return Storage.BYTE;
    } else if (type instanceof ShortType) {
      return Storage.SHORT;
    } else if (type instanceof IntegerType
        || type instanceof DateType
        || type instanceof YearMonthIntervalType) {
      return Storage.INT;
    } else if (type instanceof LongType
        || type instanceof TimestampType
        || type instanceof TimestampNTZType
        || type instanceof DayTimeIntervalType) {
      return Storage.LONG;
    } else if (type instanceof FloatType) {
      return Storage.FLOAT;
    } else if (type instanceof DoubleType) {
      return Storage.DOUBLE;
    } else if (type instanceof DecimalType) {
      return Storage.DECIMAL;
    } else if (type instanceof StringType
        || type instanceof CharType
        || type instanceof VarcharType) {
      return Storage.STRING;
    } else if (type instanceof BinaryType) {
      return Storage.BINARY;
    }
    return null;
  }
}
