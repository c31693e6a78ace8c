package io.tensorlane.format.arrow;

import io.tensorlane.format.UsageException;
import java.io.IOException;
import java.security.Timestamp;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Keeps the Arrow types that Spark reads as a wider or plainer one, such as uint8, float16 and
 * tensors, when their values are stored again.
 */
public final class StoredTypes {
  private static final String EXTENSION_KEYS = "ARROW:extension:";

  private StoredTypes() {}

  /**
   * The new field with the stored one's types, wherever Spark sees both alike. A length or an
   * element type that was asked for its vectors wins.
   */
  public static Field keep(Field plain, Field stored) {
    return keep(plain, stored, plain.getName());
  }

  /** The same columns, to be stored as their Spark types say. */
  public static StructType forget(StructType columns) {
    return new StructType(
        Stream.of(columns.fields())
            .map(
                field ->
                    new StructField(
                        field.name(),
                        forget(field.dataType()),
                        field.nullable(),
                        new MetadataBuilder()
                            .withMetadata(field.metadata())
                            .remove(FieldKeys.STORED_TYPE)
                            .build()))
            .toArray(StructField[]::new));
  }

  private static DataType forget(DataType type) {
    if (type instanceof ArrayType array) {
      return new ArrayType(forget(array.elementType()), array.containsNull());
    } else if (type instanceof MapType map) {
      return new MapType(forget(map.keyType()), forget(map.valueType()), map.valueContainsNull());
    }
    return type instanceof StructType struct ? forget(struct) : type;
  }

  /** What a Spark field's metadata must carry, if its type alone would be stored in another way. */
  static Optional<String> mark(Field stored) {
    return isUnusual(stored) ? Optional.of(new Schema(List.of(stored)).toJson()) : Optional.empty();
  }

  static Field keep(Field plain, String mark, String path) {
    try {
      return keep(plain, Schema.fromJSON(mark).getFields().get(0), path);
    } catch (IOException e) {
      throw new UsageException(
          "The metadata %s of column '%s' is damaged. Remove it."
              .formatted(FieldKeys.STORED_TYPE, path),
          e);
    }
  }

  private static Field keep(Field plain, Field stored, String path) {
    if (FieldKeys.isBlob(plain) || FieldKeys.isBlob(stored)) {
      return plain.getType() instanceof ArrowType.Binary && plain.getName().equals(path)
          ? asBlob(plain)
          : plain;
    }
    boolean declared = plain.getMetadata().containsKey(FieldKeys.ELEMENT_TYPE);
    ArrowType type = plain.getType();
    List<Field> children = plain.getChildren();
    if (type instanceof ArrowType.Struct && stored.getType() instanceof ArrowType.Struct) {
      children = children.stream().map(child -> keepMember(child, stored, path)).toList();
    } else if (isList(plain) && isList(stored)) {
      Field element =
          declared ? children.get(0) : keep(children.get(0), stored.getChildren().get(0), path);
      children = List.of(element);
      if (type instanceof ArrowType.List
          && !FieldKeys.isMap(plain)
          && !FieldKeys.isMap(stored)
          && (!(stored.getType() instanceof ArrowType.FixedSizeList) || hasFixedWidth(element))) {
        type = stored.getType();
      }
    } else if (!type.isComplex()
        && isWritable(stored)
        && SparkSchemas.plainTypeOf(plain).equals(SparkSchemas.plainTypeOf(stored))
        && SparkSchemas.typeOf(plain).equals(SparkSchemas.typeOf(stored))) {
      type = stored.getType();
    }
    Map<String, String> metadata = new TreeMap<>(plain.getMetadata());
    if (!type.equals(plain.getType())) {
      metadata.keySet().removeIf(key -> key.startsWith(EXTENSION_KEYS));
    }
    // A tensor's shape holds for elements of any type.
    if (type.equals(stored.getType())
        && (Tensors.EXTENSION.equals(stored.getMetadata().get(FieldKeys.EXTENSION))
            || typesOf(children).equals(typesOf(stored.getChildren())))) {
      stored.getMetadata().entrySet().stream()
          .filter(entry -> entry.getKey().startsWith(EXTENSION_KEYS))
          .forEach(entry -> metadata.putIfAbsent(entry.getKey(), entry.getValue()));
    }
    String rounded = stored.getMetadata().get(FieldKeys.ELEMENT_TYPE);
    if (rounded != null
        && type.equals(stored.getType())
        && typesOf(children).equals(typesOf(stored.getChildren()))) {
      metadata.putIfAbsent(FieldKeys.ELEMENT_TYPE, rounded);
    }
    return new Field(
        plain.getName(), new FieldType(plain.isNullable(), type, null, metadata), children);
  }

  /** In the form that every file format has, and in which Lance loses no empty value. */
  static Field asBlob(Field binary) {
    Map<String, String> metadata = new TreeMap<>(binary.getMetadata());
    metadata.put(FieldKeys.BLOB, "true");
    return new Field(
        binary.getName(),
        new FieldType(binary.isNullable(), ArrowType.LargeBinary.INSTANCE, null, metadata),
        List.of());
  }

  private static Field keepMember(Field plain, Field struct, String path) {
    int index = Names.of(struct.getChildren()).indexOf(plain.getName());
    return index < 0
        ? plain
        : keep(plain, struct.getChildren().get(index), Names.inside(path, plain.getName()));
  }

  /** The fields of a struct have marks of their own. */
  private static boolean isUnusual(Field field) {
    ArrowType type = field.getType();
    if (SparkSchemas.plainTypeOf(field).isEmpty() || FieldKeys.isBlob(field)) {
      return false;
    } else if (field.getMetadata().containsKey(FieldKeys.EXTENSION)) {
      return true;
    } else if (FieldKeys.isMap(field)) {
      return field.getChildren().get(0).getChildren().stream().anyMatch(StoredTypes::isUnusual);
    } else if (isList(field)) {
      Field element = field.getChildren().get(0);
      boolean usual =
          type instanceof ArrowType.List
              || (type instanceof ArrowType.FixedSizeList
                  && PlainTypes.isVectorElement(SparkSchemas.typeOf(element)));
      return !usual || isUnusual(element);
    }
    return !type.isComplex()
        && isWritable(field)
        && !FieldKeys.isVoid(field)
        && !type.equals(
            ArrowSchemas.scalar(SparkSchemas.plainTypeOf(field).orElseThrow(), field.getName()));
  }

  /** Lance aborts the process on a zone such as +08:00, and on Arrow 12's null type. */
  private static boolean isWritable(Field field) {
    return !(field.getType() instanceof ArrowType.Null
        || (field.getType() instanceof ArrowType.Timestamp time
            && String.valueOf(time.getTimezone()).contains(":")));
  }

  private static boolean isList(Field field) {
    return switch (field.getType().getTypeID()) {
      case List, LargeList, FixedSizeList, Map -> true;
      default -> false;
    };
  }

  /** Lance aborts the process on a fixed-size list of anything else. */
  private static boolean hasFixedWidth(Field field) {
    return switch (field.getType().getTypeID()) {
      case FixedSizeList,
          FixedSizeBinary,
          Bool,
          Int,
          FloatingPoint,
          Date,
          Timestamp,
          Duration,
          Decimal ->
          true;
      default -> false;
    };
  }

  private static List<Object> typesOf(List<Field> fields) {
    return fields.stream()
        .<Object>map(field -> List.of(field.getType(), typesOf(field.getChildren())))
        .toList();
  }
}
