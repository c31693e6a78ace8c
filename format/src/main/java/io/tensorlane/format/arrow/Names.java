package io.tensorlane.format.arrow;

import io.tensorlane.format.UsageException;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;

/** Finds a column or a field by name, as Spark's analyzer would. */
public final class Names {
  private Names() {}

  /** The position of the name, or -1. Its exact spelling wins over any other. */
  public static int indexOf(List<String> names, String name, boolean caseSensitive) {
    int exact = names.indexOf(name);
    if (exact >= 0 || caseSensitive) {
      return exact;
    }
    List<String> similar = names.stream().filter(name::equalsIgnoreCase).toList();
    if (similar.size() > 1) {
      throw new UsageException(
          "The name '%s' could mean any of %s. Spell it exactly.".formatted(name, similar));
    }
    return similar.isEmpty() ? -1 : names.indexOf(similar.get(0));
  }

  /** The position of a column that must exist. */
  public static int require(List<Field> columns, String name, boolean caseSensitive, String table) {
    int index = indexOf(of(columns), name, caseSensitive);
    if (index < 0) {
      throw new UsageException(
          "The Lance table %s has no column '%s'. It has %s.".formatted(table, name, of(columns)));
    }
    return index;
  }

  public static List<String> of(List<Field> fields) {
    return fields.stream().map(Field::getName).toList();
  }

  /**
   * How messages spell a field of the column or field at {@code path}, which is empty for a row.
   */
  public static String inside(String path, String name) {
    return path.isEmpty() ? name : path + "." + name;
  }

  /** The name, with a number after it if it is taken. The result is added to the set. */
  public static String unused(String wanted, Set<String> taken) {
    String name = wanted;
    for (int number = 2; !taken.add(name); number++) {
      name = wanted + "_" + number;
    }
    return name;
  }
}
