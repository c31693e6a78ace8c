package io.tensorlane.lance.write;

import io.tensorlane.api.CommitConflictException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.datafile.FormatVersion;
import io.tensorlane.lance.snapshot.TableLayout;
import io.tensorlane.lance.workaround.FieldIds;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * How every task of one write lays out its data files.
 *
 * @param schemaJson since Arrow's fields are not serializable
 * @param anyLists whether lists take the layout that suits any values, so that no file has to end
 *     early
 */
public record FileSpec(
    TableHandle table,
    String schemaJson,
    FormatVersion format,
    int maxRows,
    long maxBytes,
    boolean anyLists)
    implements Serializable {
  public static final long NO_BYTE_LIMIT = 1L << 60;
  private static final int MANY_FIELDS = 16;

  public FileSpec {
    if (maxRows < 1 || maxBytes < 1) {
      throw new IllegalArgumentException("Lance aborts the process on a file size of 0");
    }
  }

  /** The fields carry their ids. */
  public FileSpec(
      TableHandle table, Schema schema, FormatVersion format, int maxRows, long maxBytes) {
    this(table, schema.toJson(), format, maxRows, maxBytes, false);
  }

  /**
   * Many fields share the memory of a write, so their pages are small. Every scan of a file goes
   * through all its pages, and a large one would take quadratic time to read.
   */
  public static long defaultMaxBytes(Schema schema) {
    return countLeaves(schema.getFields()) < MANY_FIELDS ? 90L << 30 : 512 << 20;
  }

  /** The innermost fields, each of which has pages of its own. */
  public static int countLeaves(List<Field> fields) {
    return fields.stream().mapToInt(field -> Math.max(1, countLeaves(field.getChildren()))).sum();
  }

  FileSpec withoutByteLimit() {
    return new FileSpec(table, schemaJson, format, maxRows, NO_BYTE_LIMIT, anyLists);
  }

  public FileSpec forAnyLists() {
    return new FileSpec(table, schemaJson, format, maxRows, maxBytes, true);
  }

  public Schema schema() {
    try {
      return Schema.fromJSON(schemaJson);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Those of the named new columns that the table does not have yet. Throws if another job has
   * changed it so that these files no longer fit.
   */
  public List<Field> columnsToAdd(TableLayout layout, Set<String> newColumns) {
    Map<String, Field> unwritten = new HashMap<>();
    layout.fields().forEach(field -> unwritten.put(field.getName(), field));
    List<Field> added = new ArrayList<>();
    boolean fits = format == layout.format();
    for (Field field : schema().getFields()) {
      Field stored = unwritten.remove(field.getName());
      if (stored == null) {
        fits &= newColumns.contains(field.getName()) && layout.hasRoomFor(field);
        added.add(field);
      } else {
        fits &= FieldIds.areInterchangeable(field, stored);
      }
    }
    if (!fits || !unwritten.values().stream().allMatch(Field::isNullable)) {
      throw new CommitConflictException(
          "Another job changed the columns or the file format of %s during this write, so nothing was committed. Run it again."
              .formatted(table));
    }
    return added;
  }
}
