package io.tensorlane.connector.lance.read;

import io.tensorlane.deserializer.arrow.ArrowColumns;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** A schema that the user gave for reading, which picks stored columns by name. */
public final class DeclaredSchema {
  private DeclaredSchema() {}

  /** Throws a {@link UsageException} unless the table has each column, with a type that fits. */
  public static void check(StructType declared, Snapshot table, boolean caseSensitive) {
    List<Field> stored = table.fields();
    List<String> names = Names.of(stored);
    for (StructField column : declared.fields()) {
      int index = Names.indexOf(names, column.name(), caseSensitive);
      if (index < 0) {
        throw new UsageException(
            "The Lance table %s has no column '%s'. It has %s."
                .formatted(table.version(), column.name(), names));
      } else if (!column.dataType().equals(SparkSchemas.typeOf(stored.get(index)))) {
        ArrowColumns.check(stored.get(index), column);
      }
    }
  }

  /**
   * The stored columns that Spark sees under their own names and types, and so compares as stored.
   */
  static List<Field> unchangedColumns(StructType schema, List<Field> stored) {
    Map<String, DataType> types = new HashMap<>();
    Arrays.stream(schema.fields()).forEach(column -> types.put(column.name(), column.dataType()));
    return stored.stream()
        .filter(
            field ->
                types.containsKey(field.getName())
                    && types
                        .get(field.getName())
                        .catalogString()
                        .equals(SparkSchemas.typeOf(field).catalogString()))
        .toList();
  }
}
