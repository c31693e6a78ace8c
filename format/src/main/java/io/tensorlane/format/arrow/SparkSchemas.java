package io.tensorlane.format.arrow;

import java.security.Timestamp;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Spark schema of stored Arrow fields. A dictionary field is given with the type of its values.
 */
public final class SparkSchemas {
  private static final Logger LOG = LoggerFactory.getLogger(SparkSchemas.class);

  private SparkSchemas() {}

  /** A field that Spark cannot hold appears as binary, so that only reading it fails. */
  public static StructType of(List<Field> fields) {
    return DataTypes.createStructType(
        fields.stream()
            .map(
                field ->
                    new StructField(
                        field.getName(), typeOf(field), field.isNullable(), metadata(field)))
            .toList());
  }

  public static DataType typeOf(Field field) {
    return plainTypeOf(field).map(plain -> markedType(field, plain)).orElse(DataTypes.BinaryType);
  }

  /** The type that Arrow's implies, if Spark has one that holds its values. */
  public static Optional<DataType> plainTypeOf(Field field) {
    if (FieldKeys.isBlob(field)) {
      return Optional.of(DataTypes.BinaryType);
    } else if (FieldKeys.isBfloat16(field)) {
      return Optional.of(DataTypes.FloatType);
    } else if (FieldKeys.isVoid(field)) {
      return Optional.of(DataTypes.NullType);
    } else if (FieldKeys.isJson(field)) {
      return Optional.of(DataTypes.StringType);
    } else if (FieldKeys.isMap(field)) {
      List<Field> entry = field.getChildren().get(0).getChildren();
      return Optional.of(
          DataTypes.createMapType(
              typeOf(entry.get(0)), typeOf(entry.get(1)), entry.get(1).isNullable()));
    }
    ArrowType type = field.getType();
    return Optional.ofNullable(
        switch (type.getTypeID()) {
          case Null -> DataTypes.NullType;
          case Bool -> DataTypes.BooleanType;
          case Int -> integer((ArrowType.Int) type);
          case FloatingPoint ->
              ((ArrowType.FloatingPoint) type).getPrecision() == FloatingPointPrecision.DOUBLE
                  ? DataTypes.DoubleType
                  : DataTypes.FloatType;
          case Decimal -> decimal((ArrowType.Decimal) type);
          case Utf8, LargeUtf8 -> DataTypes.StringType;
          case Binary, LargeBinary, FixedSizeBinary -> DataTypes.BinaryType;
          case Date -> DataTypes.DateType;
          case Timestamp ->
              hasZone((ArrowType.Timestamp) type)
                  ? DataTypes.TimestampType
                  : DataTypes.TimestampNTZType;
          case Duration -> PlainTypes.DURATION;
          case List, LargeList, FixedSizeList -> {
            Field item = field.getChildren().get(0);
            yield DataTypes.createArrayType(typeOf(item), item.isNullable());
          }
          case Struct -> of(field.getChildren());
          default -> null;
        });
  }

  /** How messages name a stored type. */
  public static String describe(Field field) {
    if (FieldKeys.isBlob(field) || FieldKeys.isBfloat16(field)) {
      return FieldKeys.isBlob(field) ? "a blob" : ElementType.BFLOAT16.toString();
    }
    return (field.getDictionary() == null ? "" : "a dictionary of ") + field.getType();
  }

  /** The length of the field's innermost lists, if they are vectors of numbers. */
  public static OptionalInt vectorSize(Field field) {
    if (!(plainTypeOf(field).orElse(null) instanceof ArrayType array)) {
      return OptionalInt.empty();
    }
    return field.getType() instanceof ArrowType.FixedSizeList vector
            && PlainTypes.isVectorElement(array.elementType())
        ? OptionalInt.of(vector.getListSize())
        : vectorSize(field.getChildren().get(0));
  }

  private static boolean hasZone(ArrowType.Timestamp type) {
    return type.getTimezone() != null && !type.getTimezone().isEmpty();
  }

  private static DataType integer(ArrowType.Int type) {
    return switch (type.getIsSigned() ? type.getBitWidth() : type.getBitWidth() * 2) {
      case 8 -> DataTypes.ByteType;
      case 16 -> DataTypes.ShortType;
      case 32 -> DataTypes.IntegerType;
      case 64 -> DataTypes.LongType;
      default -> DataTypes.createDecimalType(20, 0);
    };
  }

  private static @Nullable DataType decimal(ArrowType.Decimal type) {
    return type.getPrecision() <= DecimalType.MAX_PRECISION()
            && type.getScale() >= 0
            && type.getScale() <= type.getPrecision()
        ? DataTypes.createDecimalType(type.getPrecision(), type.getScale())
        : null;
  }

  private static DataType markedType(Field field, DataType plain) {
    String mark = field.getMetadata().get(FieldKeys.SPARK_TYPE);
    if (mark == null) {
      return plain;
    }
    try {
      DataType marked = mark.startsWith("{") ? DataType.fromJson(mark) : DataType.fromDDL(mark);
      // Another tool may have changed the field's type and kept its metadata.
      return PlainTypes.of(marked).catalogString().equals(plain.catalogString()) ? marked : plain;
    } catch (Exception e) {
      // Scala throws checked exceptions here: the type's class is absent, or is of a later Spark.
      LOG.warn(
          "Field '{}' is read as {}, because this Spark lacks the type {}",
          field.getName(),
          plain.simpleString(),
          mark);
      return plain;
    }
  }

  private static Metadata metadata(Field field) {
    MetadataBuilder metadata = new MetadataBuilder();
    String typed = field.getMetadata().get(FieldKeys.SPARK_METADATA);
    if (typed != null) {
      metadata.withMetadata(Metadata.fromJson(typed));
    }
    field
        .getMetadata()
        .forEach(
            (key, value) -> {
              if (!FieldKeys.isAboutStorage(key)) {
                metadata.putString(key, value);
              }
            });
    vectorSize(field).ifPresent(size -> metadata.putLong(FieldKeys.VECTOR_SIZE, size));
    Tensors.shapeOf(field).ifPresent(shape -> metadata.putLongArray(FieldKeys.TENSOR_SHAPE, shape));
    if (FieldKeys.isBlob(field)) {
      metadata.putString(FieldKeys.BLOB, "true");
    }
    StoredTypes.mark(field).ifPresent(mark -> metadata.putString(FieldKeys.STORED_TYPE, mark));
    if (plainTypeOf(field).isEmpty()) {
      metadata.putString("comment", "Cannot be read: its type is " + describe(field));
    }
    return metadata.build();
  }
}
