package io.tensorlane.format.tfrecord;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** The type of a tensor's values, with the least Spark type that holds them all. */
public enum Dtype {
  BOOL(1, DataTypes.BooleanType),
  INT8(1, DataTypes.ByteType),
  UINT8(1, DataTypes.ShortType),
  INT16(2, DataTypes.ShortType),
  UINT16(2, DataTypes.IntegerType),
  INT32(4, DataTypes.IntegerType),
  UINT32(4, DataTypes.LongType),
  INT64(8, DataTypes.LongType),
  UINT64(8, DataTypes.createDecimalType(20, 0)),
  FLOAT16(2, DataTypes.FloatType),
  BFLOAT16(2, DataTypes.FloatType),
  FLOAT32(4, DataTypes.FloatType),
  FLOAT64(8, DataTypes.DoubleType),
  STRING(0, DataTypes.StringType);

  /** Of one value in an encoded tensor. */
  public final int bytes;

  @SuppressWarnings("ImmutableEnumChecker") // Spark's types are immutable.
  private final DataType sparkType;

  Dtype(int bytes, DataType sparkType) {
    this.bytes = bytes;
    this.sparkType = sparkType;
  }

  /** By TensorFlow's or NumPy's name. */
  public static Optional<Dtype> named(String name) {
    String plain =
        name.replaceFirst("^(tf|np)\\.", "").replaceFirst("^(object|str|bytes)_?$", "string");
    return Stream.of(values()).filter(dtype -> dtype.toString().equals(plain)).findAny();
  }

  /** The one whose list holds values of this type. */
  public static Dtype holding(ValueType type) {
    return switch (type.storage()) {
      case BOOLEAN -> BOOL;
      case BYTE -> INT8;
      case SHORT -> INT16;
      case INT -> INT32;
      case LONG -> INT64;
      case UNSIGNED -> UINT64;
      case FLOAT, DOUBLE, DECIMAL -> FLOAT32;
      case STRING, BINARY -> STRING;
    };
  }

  public ValueType valueType() {
    return this == UINT64
        ? new ValueType(ValueType.Storage.UNSIGNED, sparkType)
        : ValueType.of(sparkType).orElseThrow();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
