package io.tensorlane.connector.lance;

import io.tensorlane.connector.lance.read.FragmentTask;
import io.tensorlane.connector.lance.read.LanceScanBuilder;
import io.tensorlane.connector.lance.read.RowMetadata;
import io.tensorlane.connector.lance.read.ScanSettings;
import io.tensorlane.connector.lance.sdk.DeletedRows;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.options.Options;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.SparkSchemas;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The rows of a version that match a filter. */
record MatchingRows(SparkSession spark, List<FragmentTask> tasks) {
  /** Throws unless Lance can apply the whole filter just as Spark would. */
  static MatchingRows of(SparkSession spark, Snapshot table, Predicate[] filter) {
    LanceScanBuilder scan =
        new LanceScanBuilder(
            spark,
            table,
            SparkSchemas.of(table.schema().getFields()),
            ScanSettings.parse(new Options(Map.of())));
    Predicate[] left = scan.pushPredicates(filter);
    if (left.length > 0) {
      throw new UsageException(
          "Rows cannot be overwritten by the condition %s. Use comparisons of whole columns with constants, or MERGE."
              .formatted(left[0]));
    }
    scan.pruneColumns(new StructType().add(RowMetadata._rowaddr.name(), DataTypes.LongType, false));
    return new MatchingRows(spark, FragmentTask.of(scan.build()));
  }

  /** Runs a job. */
  DeletedRows find() {
    return FragmentTask.rows(spark, tasks)
        .aggregate(
            new DeletedRows(),
            (found, row) -> {
              found.add(row.getLong(0));
              return found;
            },
            DeletedRows::addAll);
  }
}
