package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.sdk.FormatVersion;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.ArrowSchemas;
import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.format.arrow.Names;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Turns given columns into fields that Lance accepts, or says why it would not. */
final class NewColumns {
  /** A column of such a name makes Lance abort the process, or is hidden by Lance's own. */
  private static final Set<String> RESERVED =
      Set.of(
          "_rowid",
          "_rowaddr",
          "_rowoffset",
          "_row_created_at_version",
          "_row_last_updated_at_version");

  private NewColumns() {}

  /** The columns with the vector sizes of the options in their metadata. */
  static StructType withVectorSizes(
      StructType given, Map<String, Integer> sizes, boolean caseSensitive) {
    StructField[] columns = given.fields().clone();
    List<String> names = List.of(given.fieldNames());
    sizes.forEach(
        (name, size) -> {
          int index = Names.indexOf(names, name, caseSensitive);
          if (index < 0) {
            throw new UsageException(
                "There is no column '%s' to store as vectors. The columns are %s."
                    .formatted(name, names));
          }
          StructField column = columns[index];
          Metadata metadata =
              new MetadataBuilder()
                  .withMetadata(column.metadata())
                  .putLong(FieldKeys.VECTOR_SIZE, size)
                  .build();
          columns[index] =
              new StructField(column.name(), column.dataType(), column.nullable(), metadata);
        });
    return new StructType(columns);
  }

  static List<Field> fields(
      List<StructField> columns, FormatVersion format, boolean caseSensitive) {
    ArrowSchemas schemas = new ArrowSchemas(format.hasMaps());
    List<Field> fields = columns.stream().map(schemas::fieldOf).toList();
    for (Field field : fields) {
      if (RESERVED.contains(field.getName().toLowerCase(Locale.ROOT))) {
        throw refused(field.getName(), "Lance keeps that name for itself");
      } else if (field.getName().contains(".")) {
        throw refused(field.getName(), "Lance allows no dot in a column's name");
      }
    }
    check(fields, "", caseSensitive);
    return fields;
  }

  private static void check(List<Field> fields, String parent, boolean caseSensitive) {
    Set<String> seen = new HashSet<>();
    for (Field field : fields) {
      String name = field.getName();
      String path = Names.inside(parent, name);
      if (name.isEmpty() || name.indexOf('`') >= 0 || name.indexOf('\0') >= 0) {
        throw refused(
            path, "Lance cannot address a name that is empty or holds a backtick or a NUL");
      } else if (!seen.add(caseSensitive ? name : name.toLowerCase(Locale.ROOT))) {
        throw refused(path, "another has the same name");
      }
      check(field.getChildren(), path, caseSensitive);
    }
  }

  private static UsageException refused(String column, String reason) {
    return new UsageException(
        "Column '%s' cannot be stored: %s. Rename it.".formatted(column, reason));
  }
}
