package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.options.Option;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.ArrowSchemas;
import io.tensorlane.format.arrow.ElementType;
import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.format.arrow.Tensors;
import io.tensorlane.lance.TableHandle;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The columns that options or a table's properties ask to store as vectors, tensors or blobs.
 *
 * @param byColumn the field metadata that asks for the same
 */
record ColumnStorage(Map<String, Map<String, String>> byColumn) {
  private static final String ENCODING = "lance.encoding";

  /** What follows a column's name in a property. */
  private static final List<String> SUFFIXES =
      List.of(FieldKeys.VECTOR_SIZE, FieldKeys.ELEMENT_TYPE, FieldKeys.TENSOR_SHAPE, ENCODING);

  private static final Pattern VECTOR =
      Pattern.compile("(.+?):([^:]*)(?::\\s*([a-zA-Z]\\w*)\\s*)?");

  static ColumnStorage of(Map<String, String> options) {
    ColumnStorage storage = new ColumnStorage(new HashMap<>());
    options.forEach(
        (key, value) ->
            SUFFIXES.stream()
                .filter(suffix -> key.endsWith("." + suffix))
                .forEach(
                    suffix ->
                        storage.add(
                            key.substring(0, key.length() - suffix.length() - 1), suffix, value)));
    for (String entry : LanceOptions.VECTOR_COLUMNS.get(options)) {
      Matcher parts = VECTOR.matcher(entry);
      if (!parts.matches()) {
        throw Option.invalid(
            LanceOptions.VECTOR_COLUMNS.key(), entry, LanceOptions.VECTOR_COLUMNS.remedy());
      }
      String column = parts.group(1).strip();
      storage.add(
          column,
          parts.group(2).matches("(?i).*\\d\\s*x.*")
              ? FieldKeys.TENSOR_SHAPE
              : FieldKeys.VECTOR_SIZE,
          parts.group(2));
      Optional.ofNullable(parts.group(3))
          .ifPresent(type -> storage.add(column, FieldKeys.ELEMENT_TYPE, type));
    }
    LanceOptions.BLOB_COLUMNS.get(options).forEach(column -> storage.add(column, ENCODING, "blob"));
    return storage;
  }

  /** The keys of the properties that may be about a column. */
  static List<String> propertiesOf(String column) {
    return SUFFIXES.stream().map(suffix -> column + "." + suffix).toList();
  }

  private void add(String column, String suffix, String value) {
    if (suffix.equals(ENCODING) && !value.strip().equalsIgnoreCase("blob")) {
      throw Option.invalid(column + "." + ENCODING, value, "Use blob, or leave it out.");
    }
    byColumn
        .computeIfAbsent(column, absent -> new HashMap<>())
        .put(suffix.equals(ENCODING) ? FieldKeys.BLOB : suffix, value);
  }

  /** What it says of these columns. */
  ColumnStorage only(List<String> columns, boolean caseSensitive) {
    Map<String, Map<String, String>> some = new HashMap<>(byColumn);
    some.keySet().removeIf(name -> Names.indexOf(columns, name, caseSensitive) < 0);
    return new ColumnStorage(some);
  }

  /** The columns with that metadata, in place of any that contradicts it. */
  StructType applyTo(StructType given, boolean caseSensitive) {
    StructField[] columns = given.fields().clone();
    List<String> names = List.of(given.fieldNames());
    byColumn.forEach(
        (name, asked) -> {
          int index = Names.indexOf(names, name, caseSensitive);
          if (index < 0) {
            throw new UsageException(
                "There is no column '%s' to store as %s. The columns are %s."
                    .formatted(
                        name, asked.containsKey(FieldKeys.BLOB) ? "blobs" : "vectors", names));
          }
          columns[index] = with(columns[index], asked);
        });
    return new StructType(columns);
  }

  /** A column that does not exist yet passes. */
  void requireSameAs(List<Field> stored, TableHandle table, boolean caseSensitive) {
    byColumn.forEach(
        (name, asked) -> {
          int index = Names.indexOf(Names.of(stored), name, caseSensitive);
          if (index >= 0 && !isStoredAs(stored.get(index), asked)) {
            throw new UsageException(
                "Column '%s' of %s does not hold %s, and neither an append nor a property can change that. Overwrite the table instead."
                    .formatted(name, table, describe(asked)));
          }
        });
  }

  private static String describe(Map<String, String> asked) {
    return asked.containsKey(FieldKeys.BLOB)
        ? "blobs"
        : Stream.of(
                Optional.of(asked.containsKey(FieldKeys.TENSOR_SHAPE) ? "tensors" : "vectors"),
                Optional.ofNullable(asked.get(FieldKeys.VECTOR_SIZE))
                    .map(size -> "of length " + size.strip()),
                Optional.ofNullable(asked.get(FieldKeys.TENSOR_SHAPE))
                    .map(shape -> "of the shape " + shape),
                Optional.ofNullable(asked.get(FieldKeys.ELEMENT_TYPE)).map(type -> "in " + type))
            .flatMap(Optional::stream)
            .collect(Collectors.joining(" "));
  }

  private static boolean isStoredAs(Field stored, Map<String, String> asked) {
    String column = stored.getName();
    return asked.entrySet().stream()
        .allMatch(
            entry ->
                switch (entry.getKey()) {
                  case FieldKeys.BLOB -> FieldKeys.isBlob(stored);
                  case FieldKeys.ELEMENT_TYPE ->
                      ElementType.parse(column, entry.getValue()).isOf(stored);
                  case FieldKeys.TENSOR_SHAPE ->
                      Arrays.equals(
                          Tensors.shapeOf(stored).orElse(null),
                          Tensors.parseShape(column, entry.getValue()));
                  default ->
                      SparkSchemas.vectorSize(stored)
                          .equals(
                              OptionalInt.of(
                                  ArrowSchemas.parseVectorSize(column, entry.getValue())));
                });
  }

  private static StructField with(StructField column, Map<String, String> asked) {
    MetadataBuilder metadata = new MetadataBuilder().withMetadata(column.metadata());
    String size = asked.get(FieldKeys.VECTOR_SIZE);
    if (asked.containsKey(FieldKeys.TENSOR_SHAPE)) {
      metadata.remove(FieldKeys.VECTOR_SIZE);
    } else if (size != null
        && !ArrowSchemas.vectorSize(column, column.name())
            .equals(OptionalInt.of(ArrowSchemas.parseVectorSize(column.name(), size)))) {
      metadata.remove(FieldKeys.TENSOR_SHAPE);
    }
    asked.forEach(metadata::putString);
    return new StructField(column.name(), column.dataType(), column.nullable(), metadata.build());
  }
}
