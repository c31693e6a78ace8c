package io.tensorlane.connector.lance.write;

import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.ArrowSchemas;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.lance.datafile.FormatVersion;
import io.tensorlane.lance.snapshot.TableLayout;
import io.tensorlane.lance.workaround.FieldIds;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.StructField;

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

  static List<Field> fields(
      List<StructField> columns, FormatVersion format, boolean caseSensitive) {
    ArrowSchemas schemas = new ArrowSchemas(format.hasMaps());
    List<Field> fields = columns.stream().map(schemas::fieldOf).toList();
    fields.forEach(field -> requireName(field.getName(), false));
    check(fields, "", caseSensitive);
    return fields;
  }

  /** Nullable fields with ids that the table has not used. */
  static List<Field> forTable(TableLayout table, List<StructField> columns, boolean caseSensitive) {
    List<String> taken = Names.of(table.fields());
    columns.forEach(
        column ->
            requireName(column.name(), Names.indexOf(taken, column.name(), caseSensitive) >= 0));
    List<StructField> nullable =
        columns.stream()
            .map(
                column ->
                    new StructField(column.name(), column.dataType(), true, column.metadata()))
            .toList();
    return FieldIds.number(fields(nullable, table.format(), caseSensitive), table.nextFieldId());
  }

  /** For a whole column. */
  static void requireName(String name, boolean taken) {
    if (RESERVED.contains(name.toLowerCase(Locale.ROOT))) {
      throw refused(name, "Lance keeps that name for itself");
    }
    requireFieldName(name, name, taken);
  }

  private static void check(List<Field> fields, String parent, boolean caseSensitive) {
    Set<String> seen = new HashSet<>();
    for (Field field : fields) {
      String name = field.getName();
      String path = Names.inside(parent, name);
      requireFieldName(name, path, !seen.add(caseSensitive ? name : name.toLowerCase(Locale.ROOT)));
      check(field.getChildren(), path, caseSensitive);
    }
  }

  private static void requireFieldName(String name, String path, boolean taken) {
    if (name.isEmpty() || name.indexOf('`') >= 0 || name.indexOf('\0') >= 0) {
      throw refused(path, "Lance cannot address a name that is empty or holds a backtick or a NUL");
    } else if (taken) {
      throw refused(path, "another has the same name");
    }
  }

  private static UsageException refused(String column, String reason) {
    return new UsageException(
        "Column '%s' cannot be stored: %s. Rename it.".formatted(column, reason));
  }
}
