package io.tensorlane.connector.lance.write;

import static java.util.Objects.requireNonNull;

import io.tensorlane.format.arrow.Names;
import io.tensorlane.lance.partition.Partition;
import io.tensorlane.lance.partition.PartitionField;
import io.tensorlane.lance.partition.Partitioning;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Tells the partition of each of a task's rows. */
public final class PartitionFinder {
  private final List<PartitionField> fields;
  private final StructType columns;
  private final int[] positions;
  private final @Nullable Object[] parts;
  private @Nullable Partition last;

  /** A partition column that the rows lack is null. */
  public PartitionFinder(Partitioning partitioning, StructType columns, boolean caseSensitive) {
    this.fields = partitioning.fields();
    this.columns = columns;
    positions =
        fields.stream()
            .mapToInt(
                field ->
                    Names.indexOf(List.of(columns.fieldNames()), field.column(), caseSensitive))
            .toArray();
    parts = new Object[positions.length];
  }

  /** The very same object for a run of rows. */
  public Partition of(InternalRow row) {
    boolean same = last != null;
    for (int i = 0; i < positions.length; i++) {
      int position = positions[i];
      Object part =
          position < 0 || row.isNullAt(position)
              ? null
              : fields
                  .get(i)
                  .partOf(row.get(position, columns.fields()[position].dataType()), parts[i]);
      same &= Objects.equals(part, parts[i]);
      parts[i] = part;
    }
    last = same ? last : Partition.of(parts);
    return requireNonNull(last);
  }
}
