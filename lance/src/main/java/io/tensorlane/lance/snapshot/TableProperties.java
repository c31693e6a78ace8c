package io.tensorlane.lance.snapshot;

import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.format.arrow.SparkSchemas;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * A table's properties, which lie in the metadata of its schema. Unlike Lance's configuration, that
 * changes in the same commit as the rows.
 */
public final class TableProperties {
  /** Stored tables hold this prefix, so it may not change. */
  private static final String PROPERTY = "tensorlane.property.";

  /** lance-spark's name. It applies when a table is created. */
  public static final String STABLE_ROW_IDS = "enable_stable_row_ids";

  private TableProperties() {}

  public static boolean wantsStableRowIds(Schema schema) {
    return Boolean.parseBoolean(of(schema).getOrDefault(STABLE_ROW_IDS, "").strip());
  }

  /** The schema with one more entry in its metadata. */
  public static Schema withEntry(Schema schema, String key, long value) {
    Map<String, String> metadata = new TreeMap<>(schema.getCustomMetadata());
    metadata.put(key, Long.toString(value));
    return new Schema(schema.getFields(), metadata);
  }

  /** Whether such an entry has this value or a higher one. */
  public static boolean hasReached(Schema schema, String key, long value) {
    return Long.parseLong(schema.getCustomMetadata().getOrDefault(key, "-1")) >= value;
  }

  public static Map<String, String> of(Schema schema) {
    Map<String, String> properties = new TreeMap<>();
    schema
        .getCustomMetadata()
        .forEach(
            (key, value) -> {
              if (key.startsWith(PROPERTY)) {
                properties.put(key.substring(PROPERTY.length()), value);
              }
            });
    return properties;
  }

  /** The metadata with just these properties. */
  public static Map<String, String> withProperties(
      Map<String, String> metadata, Map<String, String> properties) {
    Map<String, String> changed = new TreeMap<>(metadata);
    changed.keySet().removeIf(key -> key.startsWith(PROPERTY));
    properties.forEach((key, value) -> changed.put(PROPERTY + key, value));
    return changed;
  }

  /** Makes the properties that give a column's vector size say what its new field has. */
  public static void correctVectorSizes(Map<String, String> metadata, List<Field> columns) {
    for (Field column : columns) {
      OptionalInt size = SparkSchemas.vectorSize(column);
      metadata.computeIfPresent(
          PROPERTY + column.getName() + "." + FieldKeys.VECTOR_SIZE,
          (key, old) -> size.isPresent() ? Integer.toString(size.getAsInt()) : null);
    }
  }
}
