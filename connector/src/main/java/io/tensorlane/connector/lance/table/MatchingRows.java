package io.tensorlane.connector.lance.table;

import io.tensorlane.connector.lance.read.GivenVersion;
import io.tensorlane.connector.lance.read.LanceScanBuilder;
import io.tensorlane.connector.lance.read.ReadTask;
import io.tensorlane.connector.lance.read.RowMetadata;
import io.tensorlane.connector.lance.write.PartitionFinder;
import io.tensorlane.connector.lance.write.ReplacedRows;
import io.tensorlane.connector.lance.write.RowCondition;
import io.tensorlane.lance.commit.DeletedRows;
import io.tensorlane.lance.partition.Partition;
import io.tensorlane.lance.partition.PartitionMarks;
import io.tensorlane.lance.partition.Partitioning;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Finds the rows of a version that an overwrite replaces. */
final class MatchingRows {
  private static final String ADDRESS = RowMetadata._rowaddr.name();

  private MatchingRows() {}

  /** Throws unless Lance can apply the whole filter to the target just as Spark would. */
  static ReplacedRows of(SparkSession spark, Snapshot target, Predicate[] filter) {
    scan(spark, target, filter);
    return (table, written) ->
        collect(ReadTask.rows(spark, scan(spark, table, filter).build().tasks()));
  }

  /** For any condition in Spark's SQL, which must suit the target. */
  static ReplacedRows of(SparkSession spark, Snapshot target, String condition) {
    GivenVersion.read(spark, target).where(condition).queryExecution().assertAnalyzed();
    return (table, written) ->
        collect(
            GivenVersion.read(spark, table)
                .where(condition)
                .select(ADDRESS)
                .queryExecution()
                .toRdd()
                .toJavaRDD());
  }

  /** Those of the partitions that get rows, also in the fragments of other clients. */
  static ReplacedRows ofWrittenPartitions(SparkSession spark) {
    return (table, written) -> {
      Map<Integer, Partition> known = PartitionMarks.of(table);
      Snapshot part =
          table.only(
              table.fragments().orElseThrow().stream()
                  .filter(
                      fragment ->
                          known.containsKey(fragment.id())
                              ? written.contains(known.get(fragment.id()))
                              : !written.isEmpty())
                  .toList());
      Partitioning partitioning = Partitioning.of(table.fields());
      StructType columns =
          DataTypes.createStructType(
                  partitioning.fields().stream()
                      .map(field -> table.columns().apply(field.column()))
                      .toList())
              .add(ADDRESS, DataTypes.LongType, false);
      return ReadTask.rows(spark, ReadTask.of(spark, part, columns, Map.of()))
          .mapPartitions(
              rows -> {
                PartitionFinder finder =
                    new PartitionFinder(partitioning, columns, /* caseSensitive= */ true);
                DeletedRows found = new DeletedRows();
                rows.forEachRemaining(
                    row -> {
                      if (written.contains(finder.of(row))) {
                        found.add(row.getLong(columns.size() - 1));
                      }
                    });
                return List.of(found).iterator();
              })
          .fold(new DeletedRows(), DeletedRows::addAll);
    };
  }

  private static LanceScanBuilder scan(SparkSession spark, Snapshot table, Predicate[] filter) {
    LanceScanBuilder scan = new LanceScanBuilder(spark, table, table.columns(), Map.of());
    Predicate[] left = scan.pushPredicates(filter);
    if (left.length > 0) {
      throw RowCondition.unusable(left[0]);
    }
    scan.pruneColumns(new StructType().add(ADDRESS, DataTypes.LongType, false));
    return scan;
  }

  private static DeletedRows collect(JavaRDD<InternalRow> rows) {
    return rows.aggregate(
        new DeletedRows(),
        (found, row) -> {
          found.add(row.getLong(0));
          return found;
        },
        DeletedRows::addAll);
  }
}
