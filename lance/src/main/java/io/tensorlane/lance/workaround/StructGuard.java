package io.tensorlane.lance.workaround;

import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.scan.ScanSpec;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Under a filter, Lance reads a column's narrow fields first and fetches its wide ones later.
 * Joining the halves turns a batch of null structs, maps or lists of structs into empty ones. So
 * such columns are only read without a filter. A scan gives blobs as structs, and on those of
 * format 2.2 a filter aborts the process.
 */
public final class StructGuard {
  private StructGuard() {}

  public static boolean threatens(ScanSpec scan, List<Field> table) {
    // With a name that Lance cannot spell, a scan may have to take all columns.
    return (scan.fields().stream().allMatch(FieldPath::isSpellable)
            ? FieldPath.select(table, scan.fields())
            : table)
        .stream().anyMatch(StructGuard::holdsStruct);
  }

  private static boolean holdsStruct(Field field) {
    return field.getType() instanceof ArrowType.Struct
        || FieldKeys.isBlob(field)
        || field.getChildren().stream().anyMatch(StructGuard::holdsStruct);
  }
}
