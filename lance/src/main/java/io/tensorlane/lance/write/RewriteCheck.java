package io.tensorlane.lance.write;

import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.TimeUnits;
import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.StoredNames;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.snapshot.TableLayout;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Refuses to write a table's rows again where they would not come out the same. */
public final class RewriteCheck {
  private RewriteCheck() {}

  /** For the columns that pass the test. Gives the layout in which to write them. */
  public static TableLayout run(
      TableVersion version, java.util.function.Predicate<String> rewritten) {
    try (OpenVersion open = version.open()) {
      TableLayout layout = TableLayout.of(open);
      for (Field column : layout.fields()) {
        if (rewritten.test(column.getName())
            && canHoldNanos(column)
            && mayHoldNanos(open, column)) {
          throw new UsageException(
              "The rows of %s cannot be rewritten, because column '%s' holds nanoseconds, which Spark would cut. DELETE, appends and new columns work."
                  .formatted(version.table(), column.getName()));
        }
      }
      return layout;
    }
  }

  public static boolean canHoldNanos(Field column) {
    return holds(column, RewriteCheck::countsNanos);
  }

  /** Reads a column that can hold them. Inside a struct or a list they are taken to be there. */
  public static boolean mayHoldNanos(TableVersion version, Field column) {
    try (OpenVersion open = version.open()) {
      return mayHoldNanos(open, column);
    }
  }

  private static boolean mayHoldNanos(OpenVersion version, Field column) {
    FieldPath path = FieldPath.of(StoredNames.of(column));
    String uneven =
        "CAST(%s AS BIGINT) %% %s <> 0".formatted(path.quoted(), TimeUnits.NANOS_PER_MICRO);
    return !countsNanos(column)
        || !path.isSpellable()
        || version.table().call("read", () -> version.dataset().countRows(uneven)) > 0;
  }

  private static boolean countsNanos(Field field) {
    ArrowType type = field.getType();
    return (type instanceof ArrowType.Timestamp || type instanceof ArrowType.Duration)
        && TimeUnits.nanosPerTick(type) < TimeUnits.NANOS_PER_MICRO;
  }

  private static boolean holds(Field field, java.util.function.Predicate<Field> test) {
    return test.test(field) || field.getChildren().stream().anyMatch(child -> holds(child, test));
  }
}
