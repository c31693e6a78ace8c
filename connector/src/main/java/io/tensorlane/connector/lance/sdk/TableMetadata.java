package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.format.arrow.SparkSchemas;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;

/**
 * What the connector keeps in the metadata of a table's schema. Unlike Lance's configuration, that
 * changes in the same commit as the rows. Stored tables hold these keys, so none may change.
 */
public final class TableMetadata {
  /** With a streaming query's id: its last batch that {@link StreamProgress} has not. */
  static final String STREAM = "tensorlane.stream.";

  private static final String PROPERTY = "tensorlane.property.";

  private TableMetadata() {}

  public static Map<String, String> properties(Schema schema) {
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

  static Map<String, String> of(TableLocation table, Dataset dataset) {
    try {
      return CData.schemaOf(dataset).getCustomMetadata();
    } catch (IOException e) {
      throw LanceException.of("read", table, e);
    }
  }

  /** The entries that outlast an overwrite, which include all of other clients. */
  static Map<String, String> lasting(Map<String, String> metadata, boolean withProperties) {
    return withProperties ? metadata : withProperties(metadata, Map.of());
  }

  /** Makes the properties that give a column's vector size say what its new field has. */
  static void correctVectorSizes(Map<String, String> metadata, List<Field> columns) {
    for (Field column : columns) {
      OptionalInt size = SparkSchemas.vectorSize(column);
      metadata.computeIfPresent(
          PROPERTY + column.getName() + "." + FieldKeys.VECTOR_SIZE,
          (key, old) -> size.isPresent() ? Integer.toString(size.getAsInt()) : null);
    }
  }
}
