package io.tensorlane.serializer.arrow;

import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.format.arrow.PlainTypes;
import io.tensorlane.format.arrow.SparkSchemas;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Builds the tree of builders that stores given types in given fields, or says why none can. */
final class ColumnBuilders {
  private final WriteRules rules;

  ColumnBuilders(WriteRules rules) {
    this.rules = rules;
  }

  /** Matches fields by name. A stored one that is not given is null. */
  Members members(StructType given, Target parent) {
    List<Field> stored = parent.field().getChildren();
    int[] ordinals = new int[stored.size()];
    Arrays.fill(ordinals, -1);
    for (int ordinal = 0; ordinal < given.size(); ordinal++) {
      String name = given.fields()[ordinal].name();
      int member = Names.indexOf(Names.of(stored), name, rules.caseSensitive());
      if (member < 0) {
        throw new UsageException(
            "The table's column '%s' has no field '%s'. It has %s, and an append cannot add to a struct."
                .formatted(parent.path(), name, Names.of(stored)));
      } else if (ordinals[member] >= 0) {
        throw new UsageException(
            "Column '%s' is given twice. Drop or rename one."
                .formatted(Names.inside(parent.path(), name)));
      }
      ordinals[member] = ordinal;
    }
    ColumnBuilder[] builders = new ColumnBuilder[ordinals.length];
    for (int member = 0; member < builders.length; member++) {
      Target target =
          parent.member(
              stored.get(member),
              ordinals[member] >= 0
                  && given.fields()[ordinals[member]].metadata().contains(FieldKeys.ELEMENT_TYPE));
      if (ordinals[member] < 0 && !target.field().isNullable()) {
        throw new UsageException(
            "The rows lack '%s', which cannot be null in this table.".formatted(target.path()));
      }
      builders[member] =
          builder(
              ordinals[member] < 0
                  ? DataTypes.NullType
                  : given.fields()[ordinals[member]].dataType(),
              target);
    }
    return new Members(builders, ordinals);
  }

  private ColumnBuilder builder(DataType declared, Target target) {
    Field field = target.field();
    Optional<DataType> plainHeld = SparkSchemas.plainTypeOf(field);
    if (plainHeld.isEmpty()) {
      throw new UsageException(
          "Spark cannot write to column '%s', which is stored as %s. Leave it out, or overwrite the table."
              .formatted(target.path(), SparkSchemas.describe(field)));
    }
    DataType meant = SparkSchemas.typeOf(field);
    // Nulls fit every type.
    DataType given = declared instanceof NullType ? meant : declared;
    ColumnBuilder builder =
        meansTheSame(given, meant) ? builderOrNull(given, plainHeld.get(), target) : null;
    if (builder == null) {
      throw new UsageException(
          "The table's column '%s' holds %s, and %s does not fit it without loss. Cast the column first."
              .formatted(target.path(), meant.simpleString(), given.simpleString()));
    }
    return builder;
  }

  /** Sharing a plain type is not enough: a number of months is no ordinary integer. */
  private static boolean meansTheSame(DataType given, DataType meant) {
    DataType one = PlainTypes.withoutUserType(given);
    DataType other = PlainTypes.withoutUserType(meant);
    return one.equals(other) || (isOrdinary(one) && isOrdinary(other));
  }

  private static boolean isOrdinary(DataType type) {
    DataType plain = PlainTypes.of(type);
    return plain.equals(type) || plain instanceof StringType;
  }

  private @Nullable ColumnBuilder builderOrNull(DataType given, DataType held, Target target) {
    DataType plain = PlainTypes.of(given);
    if (held instanceof ArrayType && plain instanceof ArrayType array) {
      return new ListBuilder(target, builder(array.elementType(), target.element()));
    } else if (held instanceof ArrayType && PlainTypes.isMlVector(given)) {
      return new MlVectorBuilder(target, builder(DataTypes.DoubleType, target.element()));
    } else if (held.equals(plain)
        && FieldKeys.isBlob(target.field())
        && target.type().isComplex()) {
      return new BlobBuilder(target);
    } else if (held instanceof MapType && plain instanceof MapType map) {
      Target entries = target.element();
      return new MapBuilder(
          target,
          builder(map.keyType(), entries.unnamed(0)),
          builder(map.valueType(), entries.unnamed(1)));
    } else if (held instanceof StructType && plain instanceof StructType struct) {
      return new StructBuilder(target, given, members(struct, target), rules.keepsNullStructs());
    } else if (held instanceof DecimalType stored && plain instanceof DecimalType decimal) {
      return decimal.scale() <= stored.scale() ? new DecimalBuilder(target, decimal, stored) : null;
    } else if (held.equals(plain) && (held instanceof StringType || held instanceof BinaryType)) {
      return new BytesBuilder(target, held instanceof StringType);
    } else if (held.equals(plain) && target.type() instanceof ArrowType.Bool) {
      return new BooleanBuilder(target);
    }
    return NumberEncoding.of(plain, target.field(), target.rounds())
        .map(encoding -> new NumberBuilder(target, plain, encoding))
        .orElse(null);
  }
}
