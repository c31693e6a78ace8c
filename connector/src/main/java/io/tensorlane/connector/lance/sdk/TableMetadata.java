package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;

/**
 * What the connector keeps in the metadata of a table's schema. Unlike Lance's configuration, that
 * changes in the same commit as the rows. Stored tables hold these keys, so none may change.
 */
public final class TableMetadata {
  /** With a streaming query's id: its last batch. */
  static final String STREAM = "tensorlane.stream.";

  /** The highest id that the connector itself has given a fragment. */
  static final String LAST_FRAGMENT = "tensorlane.lastFragment";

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

  /** The entries that outlast an overwrite. */
  static Map<String, String> lasting(Map<String, String> metadata, boolean withProperties) {
    Map<String, String> kept = new TreeMap<>(metadata);
    kept.keySet()
        .removeIf(key -> !key.startsWith(STREAM) && !(withProperties && key.startsWith(PROPERTY)));
    return kept;
  }
}
