package io.tensorlane.cli.source;

import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.format.arrow.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Stands in for the names that Lance refuses, and keeps the real ones in field metadata. */
public final class SafeNames {
  private static final Pattern RESERVED =
      Pattern.compile(
          "(?i)_(rowid|rowaddr|rowoffset|row_created_at_version|row_last_updated_at_version)");

  private SafeNames() {}

  public static String originalName(StructField field) {
    Metadata metadata = field.metadata();
    return metadata.contains(FieldKeys.ORIGINAL_NAME)
            && metadata.contains(FieldKeys.SAFE_NAME)
            && metadata.getString(FieldKeys.SAFE_NAME).equals(field.name())
        ? metadata.getString(FieldKeys.ORIGINAL_NAME)
        : field.name();
  }

  public static StructType original(StructType stored) {
    return new StructType(
        Stream.of(stored.fields())
            .map(
                field ->
                    new StructField(
                        originalName(field),
                        mapStructs(
                            field.dataType(),
                            DataTypes.NullType,
                            (struct, unused) -> original(struct)),
                        field.nullable(),
                        new MetadataBuilder()
                            .withMetadata(field.metadata())
                            .remove(FieldKeys.ORIGINAL_NAME)
                            .remove(FieldKeys.SAFE_NAME)
                            .build()))
            .toArray(StructField[]::new));
  }

  /** Names that Lance accepts. A field that the table already has keeps its name there. */
  public static StructType safe(StructType original, StructType table) {
    return safe(original, table, true);
  }

  private static StructType safe(StructType original, StructType table, boolean topLevel) {
    Map<String, StructField> stored = new HashMap<>();
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (StructField field : table.fields()) {
      stored.put(originalName(field), field);
      if (!originalName(field).equals(field.name())
          || List.of(original.fieldNames()).contains(field.name())) {
        taken.add(field.name());
      }
    }
    // Those that need no stand-in choose first.
    Map<String, String> names = new HashMap<>();
    for (String name : original.fieldNames()) {
      if (stored.containsKey(name)) {
        names.put(name, stored.get(name).name());
      } else if (cleaned(name, topLevel).equals(name) && taken.add(name)) {
        names.put(name, name);
      }
    }
    taken.addAll(List.of(table.fieldNames()));
    List<StructField> fields = new ArrayList<>();
    for (StructField field : original.fields()) {
      String name =
          names.computeIfAbsent(
              field.name(), refused -> Names.unused(cleaned(refused, topLevel), taken));
      MetadataBuilder metadata = new MetadataBuilder().withMetadata(field.metadata());
      if (!name.equals(field.name())) {
        metadata
            .putString(FieldKeys.ORIGINAL_NAME, field.name())
            .putString(FieldKeys.SAFE_NAME, name);
      }
      DataType storedType =
          stored
              .getOrDefault(
                  field.name(), DataTypes.createStructField(name, DataTypes.NullType, true))
              .dataType();
      DataType type =
          mapStructs(
              field.dataType(),
              storedType,
              (struct, storedStruct) -> safe(struct, storedStruct, false));
      fields.add(new StructField(name, type, field.nullable(), metadata.build()));
    }
    return new StructType(fields.toArray(StructField[]::new));
  }

  private static String cleaned(String name, boolean topLevel) {
    String plain = name.replaceAll("[`\\x00]", "_");
    // The source itself stores a name whose only fault is a dot.
    String cleaned = topLevel && !plain.equals(name) ? plain.replace('.', '_') : plain;
    return cleaned.isEmpty() || (topLevel && RESERVED.matcher(cleaned).matches())
        ? cleaned + "_"
        : cleaned;
  }

  /**
   * Changes the outermost structs in a type, given their counterparts in another, or empty ones.
   */
  private static DataType mapStructs(
      DataType type, DataType other, BiFunction<StructType, StructType, StructType> change) {
    if (type instanceof StructType struct) {
      return change.apply(
          struct, other instanceof StructType counterpart ? counterpart : new StructType());
    } else if (type instanceof ArrayType array) {
      DataType elements =
          other instanceof ArrayType counterpart ? counterpart.elementType() : other;
      return new ArrayType(mapStructs(array.elementType(), elements, change), array.containsNull());
    } else if (type instanceof MapType map) {
      DataType values = other instanceof MapType counterpart ? counterpart.valueType() : other;
      return new MapType(
          map.keyType(), mapStructs(map.valueType(), values, change), map.valueContainsNull());
    }
    return type;
  }
}
