package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.lance.sdk.ScanRequest;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Under a filter or a sort, Lance reads a column's narrow fields first and fetches its wide ones
 * later. Joining the halves turns a batch of null structs, maps or lists of structs into empty
 * ones.
 */
final class StructGuard {
  private StructGuard() {}

  /** The names of the columns that Lance might read in halves. */
  static List<String> atRisk(List<Field> columns) {
    return columns.stream().filter(StructGuard::holdsStruct).map(Field::getName).toList();
  }

  static boolean canProtect(List<Field> table) {
    return atRisk(table).stream().allMatch(ScanRequest::canName);
  }

  /** Lance reads whole what a filter names, and cannot see that these terms are always true. */
  static String protect(String filter, List<Field> columns) {
    List<String> names = atRisk(columns);
    return names.isEmpty()
        ? filter
        : names.stream()
            .map(name -> "arrow_typeof(`" + name + "`)")
            .collect(Collectors.joining(", ", "(" + filter + ") AND concat(", ") <> ''"));
  }

  private static boolean holdsStruct(Field field) {
    return field.getType() instanceof ArrowType.Struct
        || field.getChildren().stream().anyMatch(StructGuard::holdsStruct);
  }
}
