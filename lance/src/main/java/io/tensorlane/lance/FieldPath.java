package io.tensorlane.lance;

import static java.util.Objects.requireNonNull;

import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.lance.workaround.UnspellableText;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * A column, or a field inside its structs, by its stored names. It passes through lists without
 * naming their elements.
 */
public record FieldPath(List<String> names) implements Serializable {
  // A scan gives these without storing them.
  public static final FieldPath ROW_ID = of("_rowid");
  public static final FieldPath ROW_ADDRESS = of("_rowaddr");

  public static FieldPath of(String... names) {
    return new FieldPath(List.of(names));
  }

  /** The columns that hold these fields, in the table's order, each without its other fields. */
  public static List<Field> select(List<Field> table, Collection<FieldPath> paths) {
    return select(table, paths, 0);
  }

  private static List<Field> select(List<Field> fields, Collection<FieldPath> paths, int depth) {
    Map<String, List<FieldPath>> byName =
        paths.stream().collect(Collectors.groupingBy(path -> path.names.get(depth)));
    return fields.stream()
        .filter(field -> byName.containsKey(field.getName()))
        .map(field -> prune(field, requireNonNull(byName.get(field.getName())), depth + 1))
        .toList();
  }

  private static Field prune(Field field, List<FieldPath> paths, int depth) {
    if (!FieldKeys.hasSeparateFields(field)
        || paths.stream().anyMatch(path -> path.names.size() == depth)) {
      return field;
    }
    return new Field(
        field.getName(),
        field.getFieldType(),
        field.getType() instanceof ArrowType.Struct
            ? select(field.getChildren(), paths, depth)
            : List.of(prune(field.getChildren().get(0), paths, depth)));
  }

  public FieldPath child(String name) {
    return new FieldPath(Stream.concat(names.stream(), Stream.of(name)).toList());
  }

  public String column() {
    return names.get(0);
  }

  /** Whether Lance can project it, filter on it or sort by it. */
  public boolean isSpellable() {
    return names.stream().allMatch(UnspellableText::canName);
  }

  /** In Lance's SQL. */
  public String quoted() {
    return names.stream().collect(Collectors.joining("`.`", "`", "`"));
  }

  @Override
  public String toString() {
    return String.join(".", names);
  }
}
