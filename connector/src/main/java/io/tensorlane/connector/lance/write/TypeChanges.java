package io.tensorlane.connector.lance.write;

import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;

/** Edits the type of a column, at a path inside it. Every old value fits the new type exactly. */
final class TypeChanges {
  /** The bytes of the largest integers that a float and a double hold exactly. */
  private static final int FLOAT_BYTES = 2;

  private static final int DOUBLE_BYTES = 4;

  private TypeChanges() {}

  static DataType widen(DataType column, String[] path, DataType wider, boolean caseSensitive) {
    return at(
        column,
        path,
        1,
        path.length,
        caseSensitive,
        old -> {
          if (!holds(wider, old)) {
            throw new UsageException(
                "'%s' is %s, and changing it to %s could change values. Add a column of that type with addColumns, and drop the old one."
                    .formatted(String.join(".", path), old.simpleString(), wider.simpleString()));
          }
          return wider;
        });
  }

  static DataType add(DataType column, TableChange.AddColumn add, boolean caseSensitive) {
    String[] path = add.fieldNames();
    return at(
        column,
        path,
        1,
        path.length - 1,
        caseSensitive,
        parent -> {
          String name = path[path.length - 1];
          if (!(parent instanceof StructType struct)
              || Names.indexOf(List.of(struct.fieldNames()), name, caseSensitive) >= 0) {
            throw new UsageException(
                "'%s' cannot be added: it exists, or is not inside a struct."
                    .formatted(String.join(".", path)));
          }
          List<StructField> fields = new ArrayList<>(List.of(struct.fields()));
          StructField field = DataTypes.createStructField(name, add.dataType(), true);
          fields.add(
              add.position() == null
                  ? fields.size()
                  : add.position() instanceof TableChange.After after
                      ? Names.indexOf(List.of(struct.fieldNames()), after.column(), caseSensitive)
                          + 1
                      : 0,
              add.comment() == null ? field : field.withComment(add.comment()));
          return DataTypes.createStructType(fields);
        });
  }

  /** The new type without the fields that the old one lacks: what the old values are cast to. */
  static DataType shapedLike(DataType old, DataType changed) {
    if (old instanceof StructType struct && changed instanceof StructType other) {
      return DataTypes.createStructType(
          Stream.of(struct.fields())
              .map(
                  field ->
                      new StructField(
                          field.name(),
                          shapedLike(field.dataType(), other.apply(field.name()).dataType()),
                          true,
                          field.metadata()))
              .toList());
    } else if (old instanceof ArrayType array && changed instanceof ArrayType other) {
      return new ArrayType(shapedLike(array.elementType(), other.elementType()), true);
    } else if (old instanceof MapType map && changed instanceof MapType other) {
      return new MapType(
          shapedLike(map.keyType(), other.keyType()),
          shapedLike(map.valueType(), other.valueType()),
          true);
    }
    return changed;
  }

  /** Adds the paths and types of the struct fields that only the given type has. */
  static void findNewFields(
      DataType stored,
      DataType given,
      List<String> path,
      boolean caseSensitive,
      List<TableChange> found) {
    if (stored instanceof StructType struct && given instanceof StructType other) {
      for (StructField field : other.fields()) {
        int index = Names.indexOf(List.of(struct.fieldNames()), field.name(), caseSensitive);
        if (index < 0) {
          found.add(
              TableChange.addColumn(
                  inside(path, field.name()).toArray(String[]::new),
                  field.dataType().asNullable()));
        } else {
          findNewFields(
              struct.fields()[index].dataType(),
              field.dataType(),
              inside(path, field.name()),
              caseSensitive,
              found);
        }
      }
    } else if (stored instanceof ArrayType array && given instanceof ArrayType other) {
      findNewFields(
          array.elementType(), other.elementType(), inside(path, "element"), caseSensitive, found);
    } else if (stored instanceof MapType map && given instanceof MapType other) {
      findNewFields(
          map.valueType(), other.valueType(), inside(path, "value"), caseSensitive, found);
    }
  }

  private static List<String> inside(List<String> path, String name) {
    return Stream.concat(path.stream(), Stream.of(name)).toList();
  }

  private static DataType at(
      DataType type,
      String[] path,
      int depth,
      int end,
      boolean caseSensitive,
      UnaryOperator<DataType> change) {
    if (depth == end) {
      return change.apply(type);
    }
    UnaryOperator<DataType> deeper =
        inner -> at(inner, path, depth + 1, end, caseSensitive, change);
    String name = path[depth];
    if (type instanceof ArrayType array && name.equalsIgnoreCase("element")) {
      return new ArrayType(deeper.apply(array.elementType()), array.containsNull());
    } else if (type instanceof MapType map && name.equalsIgnoreCase("key")) {
      return new MapType(deeper.apply(map.keyType()), map.valueType(), map.valueContainsNull());
    } else if (type instanceof MapType map && name.equalsIgnoreCase("value")) {
      return new MapType(map.keyType(), deeper.apply(map.valueType()), map.valueContainsNull());
    }
    StructField[] fields =
        type instanceof StructType struct ? struct.fields().clone() : new StructField[0];
    int index =
        Names.indexOf(Stream.of(fields).map(StructField::name).toList(), name, caseSensitive);
    if (index < 0) {
      throw new UsageException(
          "There is no field '%s' in '%s'.".formatted(name, String.join(".", path)));
    }
    StructField old = fields[index];
    fields[index] =
        new StructField(old.name(), deeper.apply(old.dataType()), old.nullable(), old.metadata());
    return new StructType(fields);
  }

  private static boolean holds(DataType wider, DataType old) {
    if (wider instanceof DecimalType decimal) {
      return decimal.isWiderThan(old);
    } else if (old instanceof IntegralType) {
      return old.defaultSize()
          <= (wider instanceof IntegralType
              ? wider.defaultSize()
              : wider instanceof DoubleType
                  ? DOUBLE_BYTES
                  : wider instanceof FloatType ? FLOAT_BYTES : 0);
    }
    return wider.equals(old)
        || (old instanceof FloatType && wider instanceof DoubleType)
        || (old instanceof DateType && wider instanceof TimestampNTZType);
  }
}
