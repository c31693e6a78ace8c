package io.tensorlane.connector.lance;

import io.tensorlane.connector.lance.read.FragmentTask;
import io.tensorlane.connector.lance.read.LanceScanBuilder;
import io.tensorlane.connector.lance.read.RowMetadata;
import io.tensorlane.connector.lance.read.ScanSettings;
import io.tensorlane.connector.lance.read.SnapshotTable;
import io.tensorlane.connector.lance.sdk.DeletedRows;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.options.Options;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.SparkSchemas;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The rows of a version that match a filter. */
record MatchingRows(Supplier<JavaRDD<InternalRow>> addresses) {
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
      throw unusable(left[0]);
    }
    scan.pruneColumns(new StructType().add(RowMetadata._rowaddr.name(), DataTypes.LongType, false));
    List<FragmentTask> tasks = FragmentTask.of(scan.build());
    return new MatchingRows(() -> FragmentTask.rows(spark, tasks));
  }

  /** For any condition in Spark's SQL. */
  static MatchingRows of(SparkSession spark, Snapshot table, String condition) {
    Dataset<Row> found =
        SnapshotTable.read(spark, table).where(condition).select(RowMetadata._rowaddr.name());
    return new MatchingRows(() -> found.queryExecution().toRdd().toJavaRDD());
  }

  static UsageException unusable(Object condition) {
    return new UsageException(
        "Rows cannot be overwritten by the condition %s. Use comparisons of whole columns with constants, the option replaceWhere, or MERGE."
            .formatted(condition));
  }

  /** Runs a job. */
  DeletedRows find() {
    return addresses
        .get()
        .aggregate(
            new DeletedRows(),
            (found, row) -> {
              found.add(row.getLong(0));
              return found;
            },
            DeletedRows::addAll);
  }
}
