package io.tensorlane.serializer.arrow;

import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;

/** The fields of a stored struct or row, each with its position in the given one, or -1. */
final class Members {
  private final ColumnBuilder[] builders;
  private final int[] ordinals;

  Members(ColumnBuilder[] builders, int[] ordinals) {
    this.builders = builders;
    this.ordinals = ordinals;
  }

  void append(InternalRow struct) {
    for (int member = 0; member < builders.length; member++) {
      if (ordinals[member] < 0) {
        builders[member].appendNull();
      } else {
        builders[member].append(struct, ordinals[member]);
      }
    }
  }

  void append(RowRun rows) {
    for (int member = 0; member < builders.length; member++) {
      if (ordinals[member] >= 0) {
        builders[member].appendFields(rows, ordinals[member]);
      } else {
        for (int row = 0; row < rows.size(); row++) {
          builders[member].appendNull();
        }
      }
    }
  }

  List<LeafProfile> profiles() {
    return Stream.of(builders).flatMap(builder -> builder.profiles().stream()).toList();
  }

  void appendAbsent() {
    for (ColumnBuilder builder : builders) {
      builder.appendAbsent();
    }
  }

  void finish(BatchParts parts) {
    for (ColumnBuilder builder : builders) {
      builder.finish(parts);
    }
  }
}
