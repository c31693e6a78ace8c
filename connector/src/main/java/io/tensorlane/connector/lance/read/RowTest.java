package io.tensorlane.connector.lance.read;

import io.tensorlane.lance.workaround.DeepFilters;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Predicate$;

/** Conditions that Spark's own code evaluates, on the few fields that they read. */
final class RowTest {
  private final KeyColumns keys;
  private final BasePredicate predicate;
  private final boolean optional;
  private boolean abandoned;

  /**
   * An optional test may lack the condition that guards it, as against a division by zero. So once
   * it fails it keeps all rows, and leaves any error to Spark.
   */
  RowTest(List<Expression> conditions, boolean optional, List<Field> table) {
    this.optional = optional;
    keys = new KeyColumns(conditions, table);
    predicate = Predicate$.MODULE$.create(keys.bind(DeepFilters.join(conditions, And::new)));
    predicate.initialize(TaskContext.getPartitionId());
  }

  Projection projection() {
    return keys.projection;
  }

  boolean isAbandoned() {
    return abandoned;
  }

  /** The positions of the rows that pass. Empty if all do. */
  Optional<int[]> apply(ScanPass pass) {
    if (abandoned) {
      return Optional.empty();
    }
    int[] passed = new int[pass.rows()];
    int[] count = {0};
    try {
      keys.forEach(
          pass,
          (row, position) -> {
            passed[count[0]] = position;
            count[0] += predicate.eval(row) ? 1 : 0;
          });
    } catch (Exception e) {
      // Scala throws checked exceptions too.
      if (!optional) {
        throw e;
      }
      abandoned = true;
    }
    return abandoned || count[0] == passed.length
        ? Optional.empty()
        : Optional.of(Arrays.copyOf(passed, count[0]));
  }
}
