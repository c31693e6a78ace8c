package io.tensorlane.connector.lance.read;

import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.jspecify.annotations.Nullable;

/** A filter that Lance applies just as Spark would, and the columns that it reads. Null is none. */
public record ExactFilter(@Nullable String sql, Set<String> columns) {
  public static final ExactFilter NONE = new ExactFilter(null, Set.of());

  /** Takes a table under a filter. Empty if Spark would keep a part of the filter for itself. */
  public static Optional<ExactFilter> of(Dataset<Row> filtered) {
    // The optimizer alone, since the whole route would put cached rows in the scan's place.
    LogicalPlan plan =
        filtered
            .sparkSession()
            .sessionState()
            .optimizer()
            .execute(filtered.queryExecution().analyzed());
    while (plan instanceof Project project) {
      plan = project.child();
    }
    if (plan instanceof LocalRelation nothing && nothing.data().isEmpty()) {
      return Optional.of(new ExactFilter("false", Set.of()));
    }
    return plan instanceof DataSourceV2ScanRelation relation
            && relation.scan() instanceof LanceScan scan
        ? Optional.of(scan.filter())
        : Optional.empty();
  }
}
