package io.tensorlane.lance;

import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.lance.workaround.ChangedTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Lance allows no dot in a column's name. Such a column is stored under a stand-in, with its real
 * name in its metadata. Only what is passed to the SDK uses the stand-in.
 */
public final class StoredNames {
  /** On a field that shows its real name. It is never stored. */
  private static final String STORED = "tensorlane.stored_name";

  /** On a stored field that gets its real name back with the next commit of the schema. */
  private static final String TEMPORARY = "tensorlane.temporary_name";

  private StoredNames() {}

  /** A stored schema, with the real names. */
  public static Schema shown(Schema stored) {
    List<String> taken = Names.of(stored.getFields());
    return new Schema(
        stored.getFields().stream().map(column -> shown(column, taken)).toList(),
        stored.getCustomMetadata());
  }

  /** A schema to store. */
  public static Schema stored(Schema shown) {
    return stored(shown, List.of());
  }

  /** One to store in place of these columns of an open version. */
  public static Schema stored(Schema shown, List<Field> before) {
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    taken.addAll(Names.of(shown.getFields()));
    Map<String, Field> old =
        before.stream().collect(Collectors.toMap(StoredNames::of, column -> column));
    List<Field> columns = new ArrayList<>();
    for (Field column : shown.getFields()) {
      Map<String, String> metadata = new TreeMap<>(column.getMetadata());
      String name = column.getName();
      String earlier = metadata.remove(STORED);
      java.util.function.Predicate<String> refused =
          stored -> old.containsKey(stored) && ChangedTypes.clash(old.get(stored), column);
      if (name.contains(".") || refused.test(name)) {
        metadata.put(FieldKeys.ORIGINAL_NAME, name);
        metadata.compute(TEMPORARY, (key, none) -> column.getName().contains(".") ? null : "true");
        String wanted = Objects.requireNonNullElse(earlier, name.replace('.', '_'));
        do {
          name = Names.unused(wanted, taken);
        } while (refused.test(name));
        metadata.put(FieldKeys.SAFE_NAME, name);
      }
      columns.add(FieldKeys.renamed(column, name, metadata));
    }
    return new Schema(columns, shown.getCustomMetadata());
  }

  /** The name under which the SDK knows a column of an open version. */
  public static String of(Field column) {
    return column.getMetadata().getOrDefault(STORED, column.getName());
  }

  /** Whether a column of an open version could have its real name, and has not. */
  public static boolean anyTemporary(Schema shown) {
    return shown.getFields().stream()
        .anyMatch(
            column -> !column.getName().contains(".") && !of(column).equals(column.getName()));
  }

  private static Field shown(Field column, List<String> taken) {
    if (!column.getName().equals(column.getMetadata().get(FieldKeys.SAFE_NAME))) {
      return column;
    }
    Map<String, String> metadata = new TreeMap<>(column.getMetadata());
    metadata.remove(FieldKeys.SAFE_NAME);
    String name = Objects.requireNonNullElse(metadata.remove(FieldKeys.ORIGINAL_NAME), "");
    // The command line stores the other names that Lance refuses.
    if ((metadata.remove(TEMPORARY) == null && !name.contains("."))
        || !FieldPath.of(name).isSpellable()
        || taken.contains(name)) {
      return column;
    }
    metadata.put(STORED, column.getName());
    return FieldKeys.renamed(column, name, metadata);
  }
}
