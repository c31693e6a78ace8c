package io.tensorlane.connector.lance.sdk;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.lance.Dataset;
import org.lance.schema.LanceField;

/** An index knows its field by id, and the SDK's calls take a path such as {@code a.b}. */
final class ColumnPaths {
  private ColumnPaths() {}

  /**
   * By field id. Empty for a table with dictionaries or lists of vectors, on which the SDK fails.
   */
  static Map<Integer, String> of(Dataset dataset) {
    Map<Integer, String> paths = new HashMap<>();
    add(columns(dataset), "", paths);
    return paths;
  }

  /** Empty for the same tables. */
  static List<LanceField> columns(Dataset dataset) {
    try {
      return dataset.getLanceSchema().fields();
    } catch (RuntimeException unsupportedType) {
      return List.of();
    }
  }

  /** Its own and those of all inside it. */
  static Stream<Integer> ids(LanceField field) {
    return Stream.concat(
        Stream.of(field.getId()), field.getChildren().stream().flatMap(ColumnPaths::ids));
  }

  private static void add(List<LanceField> fields, String parent, Map<Integer, String> paths) {
    for (LanceField field : fields) {
      String name = field.getName();
      String path = parent + (name.contains(".") ? "`" + name + "`" : name);
      paths.put(field.getId(), path);
      add(field.getChildren(), path + ".", paths);
    }
  }
}
