package io.tensorlane.deserializer.arrow;

import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.format.arrow.PlainTypes;
import io.tensorlane.format.arrow.SparkSchemas;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.CalendarIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/** Builds the tree of columns that reads a stored field as a wanted type, or says why none can. */
public final class ArrowColumns {
  private ArrowColumns() {}

  public static ArrowColumn of(Field stored, StructField wanted) {
    return of(stored, wanted.dataType(), wanted.name());
  }

  /** Throws a {@link UsageException} unless a stored column can be read as the wanted one. */
  public static void check(Field stored, StructField wanted) {
    of(
        FieldKeys.isBlob(stored)
            ? Field.nullable(stored.getName(), ArrowType.Binary.INSTANCE)
            : stored,
        wanted);
  }

  /** A column of numbers that are worked out from stored 64-bit integers. */
  public static ArrowColumn derived(DataType type, LongUnaryOperator value) {
    return new NumberColumn(type, NumberSource.ofLong().then(value));
  }

  public static ArrowColumn nulls(DataType type) {
    return new NullColumn(type);
  }

  /** Whether Spark's columnar code handles this field on every Spark line. */
  public static boolean canBeVector(Field stored) {
    DataType type = SparkSchemas.typeOf(stored);
    return stored.getDictionary() == null
        && !FieldKeys.isBlob(stored)
        && !(type instanceof UserDefinedType<?>
            || type instanceof CalendarIntervalType
            || type instanceof NullType
            || PlainTypes.isVariant(type))
        && stored.getChildren().stream().allMatch(ArrowColumns::canBeVector);
  }

  private static ArrowColumn of(Field stored, DataType wanted, String path) {
    ArrowColumn values = values(stored, wanted, path);
    return stored.getDictionary() == null
        ? values
        : new DictionaryColumn(stored.getDictionary().getIndexType(), values);
  }

  private static ArrowColumn values(Field stored, DataType wanted, String path) {
    if (FieldKeys.isBlob(stored)) {
      throw new UsageException(
          "'%s' cannot be read, because it holds blobs inside another type. Select the other fields."
              .formatted(path));
    }
    DataType held =
        SparkSchemas.plainTypeOf(stored)
            .orElseThrow(
                () ->
                    new UsageException(
                        "Column '%s' cannot be read, because Spark has no type for %s. Select the other columns."
                            .formatted(path, SparkSchemas.describe(stored))));
    DataType plain = PlainTypes.of(wanted);
    ArrowType type = stored.getType();
    if (held instanceof ArrayType && plain instanceof ArrayType array) {
      return new ListColumn(
          wanted, type, of(stored.getChildren().get(0), array.elementType(), path));
    } else if (held instanceof MapType && plain instanceof MapType map) {
      List<Field> entry = stored.getChildren().get(0).getChildren();
      return new MapColumn(
          wanted, of(entry.get(0), map.keyType(), path), of(entry.get(1), map.valueType(), path));
    } else if (held instanceof StructType && plain instanceof StructType struct) {
      return struct(stored.getChildren(), struct, wanted, path);
    } else if (!widens(held, plain)) {
      throw new UsageException(
          "Column '%s' holds %s, which cannot be read as %s. Declare the stored type, or a wider one of its kind, and cast it in the query."
              .formatted(path, held.simpleString(), wanted.simpleString()));
    } else if (held instanceof NullType) {
      return new NullColumn(wanted);
    } else if (held instanceof StringType || held instanceof BinaryType) {
      return new BytesColumn(wanted, type);
    } else if (held instanceof DecimalType decimal
        && decimal.precision() > Decimal.MAX_LONG_DIGITS()) {
      return new WideDecimalColumn(
          wanted,
          type instanceof ArrowType.Decimal wide ? wide.getBitWidth() / Byte.SIZE : Long.BYTES);
    }
    return new NumberColumn(
        PlainTypes.withoutUserType(wanted), NumberSource.conversion(type, plain));
  }

  private static boolean widens(DataType held, DataType wanted) {
    return held.equals(wanted)
        || (PlainTypes.isIntegral(held)
            && PlainTypes.isIntegral(wanted)
            && held.defaultSize() < wanted.defaultSize())
        || (held instanceof FloatType && wanted instanceof DoubleType)
        || (held instanceof StringType && wanted instanceof BinaryType);
  }

  private static ArrowColumn struct(
      List<Field> stored, StructType plain, DataType wanted, String path) {
    ArrowColumn[] fields = new ArrowColumn[plain.size()];
    int[] positions = new int[plain.size()];
    for (int i = 0; i < fields.length; i++) {
      StructField field = plain.fields()[i];
      positions[i] = Names.indexOf(Names.of(stored), field.name(), false);
      if (positions[i] < 0) {
        throw new UsageException(
            "Column '%s' has no field '%s'. It has %s."
                .formatted(path, field.name(), Names.of(stored)));
      }
      fields[i] = of(stored.get(positions[i]), field.dataType(), Names.inside(path, field.name()));
    }
    DataType type = PlainTypes.withoutUserType(wanted);
    if (type instanceof CalendarIntervalType) {
      return new CalendarIntervalColumn(type, fields, positions);
    }
    return PlainTypes.isVariant(type)
        ? new VariantColumn(type, fields, positions)
        : new StructColumn(type, fields, positions);
  }
}
