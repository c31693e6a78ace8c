package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.format.arrow.TimeUnits;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.Dataset;

/** Refuses to write a table's rows again where they would not come out the same. */
public final class RewriteCheck {
  private RewriteCheck() {}

  /** Gives the layout in which to write them. */
  public static TableLayout run(TableVersion version) {
    try (Dataset table = Datasets.open(version)) {
      requirePlainRowIds(version.location(), table);
      TableLayout layout = TableLayout.of(version.location(), table);
      for (Field column : layout.schema().getFields()) {
        if (holds(column, FieldKeys::isBlob)) {
          throw refused(version, column, "blobs, which Lance 7.0.0 can lose");
        } else if (holds(
            column,
            field -> FieldKeys.isJson(field) || field.getType() instanceof ArrowType.Null)) {
          throw refused(
              version, column, "JSON or Arrow's null type, which the connector cannot write");
        } else if (canHoldNanos(column) && mayHoldNanos(version, table, column)) {
          throw refused(version, column, "nanoseconds, which Spark would cut");
        }
      }
      return layout;
    }
  }

  static void requirePlainRowIds(TableLocation table, Dataset dataset) {
    if (dataset.hasStableRowIds()) {
      throw new UsageException(
          "The Lance table %s has stable row ids, which this change would not keep. Such a table can be read, appended to and altered."
              .formatted(table));
    }
  }

  public static boolean canHoldNanos(Field column) {
    return holds(column, RewriteCheck::countsNanos);
  }

  /** Reads a column that can hold them. Inside a struct or a list they are taken to be there. */
  public static boolean mayHoldNanos(TableVersion version, Field column) {
    try (Dataset table = Datasets.open(version)) {
      return mayHoldNanos(version, table, column);
    }
  }

  private static boolean mayHoldNanos(TableVersion version, Dataset table, Field column) {
    try {
      return !countsNanos(column)
          || !ScanRequest.canName(column.getName())
          || table.countRows(
                  "CAST(`"
                      + column.getName()
                      + "` AS BIGINT) % "
                      + TimeUnits.NANOS_PER_MICRO
                      + " <> 0")
              > 0;
    } catch (Exception e) {
      throw LanceException.of("read", version.location(), e);
    }
  }

  private static boolean countsNanos(Field field) {
    ArrowType type = field.getType();
    return (type instanceof ArrowType.Timestamp || type instanceof ArrowType.Duration)
        && TimeUnits.nanosPerTick(type) < TimeUnits.NANOS_PER_MICRO;
  }

  private static boolean holds(Field field, java.util.function.Predicate<Field> test) {
    return test.test(field) || field.getChildren().stream().anyMatch(child -> holds(child, test));
  }

  private static UsageException refused(TableVersion version, Field column, String content) {
    return new UsageException(
        "The rows of %s cannot be rewritten, because column '%s' holds %s. DELETE, appends and new columns work."
            .formatted(version.location(), column.getName(), content));
  }
}
