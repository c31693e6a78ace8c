package io.tensorlane.format.arrow;

import io.tensorlane.format.UsageException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/** The Arrow fields that store new Spark columns. */
public final class ArrowSchemas {
  private static final int NO_VECTOR = 0;
  private static final int MAX_VECTOR_SIZE = 1 << 24;
  private static final String CHAR_LENGTH_KEY = "__CHAR_VARCHAR_TYPE_STRING";
  private static final org.apache.arrow.vector.types.TimeUnit MICROS =
      org.apache.arrow.vector.types.TimeUnit.MICROSECOND;

  private final boolean nativeMaps;

  /** Without native maps, a map is a marked list of key-value structs. */
  public ArrowSchemas(boolean nativeMaps) {
    this.nativeMaps = nativeMaps;
  }

  public Field fieldOf(StructField column) {
    return fieldOf(column, column.name());
  }

  /** Parses the length of a vector column, however the user gave it. */
  public static int parseVectorSize(String column, String size) {
    if (!size.strip().matches("0*[1-9]\\d{0,7}")
        || Integer.parseInt(size.strip()) > MAX_VECTOR_SIZE) {
      throw new UsageException(
          "The vectors of column '%s' cannot have the length '%s'. Use a whole number from 1 to %d."
              .formatted(column, size, MAX_VECTOR_SIZE));
    }
    return Integer.parseInt(size.strip());
  }

  /** The length that a field's metadata gives its vectors. Messages name it by the path. */
  public static OptionalInt vectorSize(StructField field, String path) {
    Optional<Integer> size =
        text(field, FieldKeys.VECTOR_SIZE).map(given -> parseVectorSize(path, given));
    Optional<Integer> ofTensor =
        Tensors.shapeOf(field, path).map(shape -> Tensors.sizeOf(shape, path));
    if (size.isPresent() && ofTensor.isPresent() && !size.equals(ofTensor)) {
      throw new UsageException(
          "Column '%s' has vectors of length %d, but a tensor of its shape has %d values."
              .formatted(path, size.get(), ofTensor.get()));
    }
    return size.or(() -> ofTensor).stream().mapToInt(Integer::intValue).findAny();
  }

  /** Whether a field's metadata asks for blobs. */
  private static boolean isBlob(StructField field) {
    return text(field, FieldKeys.BLOB)
        .filter(value -> !value.strip().equalsIgnoreCase("false"))
        .isPresent();
  }

  private static Optional<String> text(StructField field, String key) {
    return field.metadata().contains(key)
        ? Optional.of(String.valueOf(field.metadata().map().apply(key)))
        : Optional.empty();
  }

  private static Field blob(Field plain, String path) {
    if (!(plain.getType() instanceof ArrowType.Binary)) {
      throw new UsageException(
          "'%s' cannot hold blobs, since it is not of the type binary.".formatted(path));
    }
    return StoredTypes.asBlob(plain);
  }

  private Field fieldOf(StructField field, String path) {
    Map<String, String> metadata = new TreeMap<>();
    MetadataBuilder typed = new MetadataBuilder().withMetadata(field.metadata());
    field
        .metadata()
        .map()
        .foreach(
            entry -> {
              String key = entry._1();
              boolean sparksOwn = key.startsWith("__") && !key.equals(CHAR_LENGTH_KEY);
              if (sparksOwn || FieldKeys.isAboutStorage(key)) {
                typed.remove(key);
              } else if (entry._2() instanceof String text) {
                metadata.put(key, text);
                typed.remove(key);
              }
              return null;
            });
    if (!typed.build().map().isEmpty()) {
      metadata.put(FieldKeys.SPARK_METADATA, typed.build().json());
    }
    int vectorSize = vectorSize(field, path).orElse(NO_VECTOR);
    Optional<ElementType> element =
        text(field, FieldKeys.ELEMENT_TYPE).map(name -> ElementType.parse(path, name));
    if (element.isPresent() && vectorSize == NO_VECTOR) {
      throw new UsageException(
          "Column '%s' has an element type, but its vectors have no length.".formatted(path));
    }
    Field plain =
        field(
            new Place(field.name(), path, field.nullable(), vectorSize, element),
            field.dataType(),
            metadata);
    // Spark copies a column's metadata into a struct that is made of it.
    if (isBlob(field) && field.name().equals(path)) {
      return blob(plain, path);
    }
    Field kept =
        field.metadata().contains(FieldKeys.STORED_TYPE)
            ? StoredTypes.keep(plain, field.metadata().getString(FieldKeys.STORED_TYPE), path)
            : plain;
    return Tensors.shapeOf(field, path)
        .map(shape -> Tensors.withShape(kept, shape, path))
        .orElse(kept);
  }

  /** Where a type stands in its column. */
  private record Place(
      String name, String path, boolean nullable, int vectorSize, Optional<ElementType> element) {

    Place child(String childName, boolean childNullable) {
      return new Place(childName, path, childNullable, NO_VECTOR, Optional.empty());
    }
  }

  private Field field(Place place, DataType declared) {
    return field(place, declared, new TreeMap<>());
  }

  private Field field(Place place, DataType given, Map<String, String> metadata) {
    DataType declared =
        place.vectorSize() != NO_VECTOR && PlainTypes.isMlVector(given)
            ? DataTypes.createArrayType(DataTypes.DoubleType)
            : given;
    DataType plain = PlainTypes.of(declared);
    if (declared instanceof UserDefinedType<?>) {
      metadata.put(FieldKeys.SPARK_TYPE, declared.json());
    } else if (!plain.equals(declared)) {
      metadata.put(FieldKeys.SPARK_TYPE, declared.sql());
    }
    if (place.vectorSize() != NO_VECTOR && !(declared instanceof ArrayType)) {
      throw new UsageException(
          "Column '%s' cannot hold vectors, because it has %s where an array of numbers is needed."
              .formatted(place.path(), declared.simpleString()));
    }
    ArrowType type;
    List<Field> children = new ArrayList<>();
    if (plain instanceof ArrayType array) {
      boolean vector =
          place.vectorSize() != NO_VECTOR && PlainTypes.isVectorElement(array.elementType());
      type = vector ? new ArrowType.FixedSizeList(place.vectorSize()) : ArrowType.List.INSTANCE;
      Place item =
          vector
              ? place.child("item", true)
              : new Place("item", place.path(), true, place.vectorSize(), place.element());
      children.add(
          place
              .element()
              .filter(any -> vector)
              .map(ElementType::item)
              .orElseGet(() -> field(item, array.elementType())));
    } else if (plain instanceof MapType map) {
      type = nativeMaps ? new ArrowType.Map(false) : ArrowType.List.INSTANCE;
      if (!nativeMaps) {
        metadata.put(FieldKeys.MAP, "true");
      }
      children.add(
          new Field(
              "entries",
              FieldType.notNullable(ArrowType.Struct.INSTANCE),
              List.of(
                  field(place.child("key", false), map.keyType()),
                  field(place.child("value", true), map.valueType()))));
    } else if (plain instanceof StructType struct) {
      type = ArrowType.Struct.INSTANCE;
      for (StructField child : struct.fields()) {
        children.add(fieldOf(child, Names.inside(place.path(), child.name())));
      }
    } else if (plain instanceof NullType) {
      // Lance cannot write Arrow's null type below a null struct, and aborts on Arrow 12's.
      type = ArrowType.Bool.INSTANCE;
      metadata.put(FieldKeys.SPARK_TYPE, plain.sql());
    } else {
      type = scalar(plain, place.path());
    }
    return new Field(
        place.name(),
        new FieldType(place.nullable() || plain instanceof NullType, type, null, metadata),
        children);
  }

  static ArrowType scalar(DataType type, String path) {
    if (PlainTypes.isIntegral(type)) {
      return new ArrowType.Int(type.defaultSize() * Byte.SIZE, true);
    } else if (type instanceof DecimalType decimal && decimal.scale() >= 0) {
      return new ArrowType.Decimal(decimal.precision(), decimal.scale(), 128);
    } else if (type instanceof DayTimeIntervalType) {
      return new ArrowType.Duration(MICROS);
    }
    return switch (type.typeName()) {
      case "boolean" -> ArrowType.Bool.INSTANCE;
      case "float" -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
      case "double" -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
      case "string" -> ArrowType.Utf8.INSTANCE;
      case "binary" -> ArrowType.Binary.INSTANCE;
      case "date" -> new ArrowType.Date(DateUnit.DAY);
      // Never the session's zone: one such as +08:00 makes Lance abort the process.
      case "timestamp" -> new ArrowType.Timestamp(MICROS, "UTC");
      case "timestamp_ntz" -> new ArrowType.Timestamp(MICROS, null);
      default ->
          throw new UsageException(
              "Column '%s' cannot be stored, because Arrow has no type for %s. Cast it to another type."
                  .formatted(path, type.simpleString()));
    };
  }
}
