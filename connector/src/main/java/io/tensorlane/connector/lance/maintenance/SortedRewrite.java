package io.tensorlane.connector.lance.maintenance;

import io.tensorlane.connector.lance.read.GivenVersion;
import io.tensorlane.connector.lance.read.RowMetadata;
import io.tensorlane.connector.lance.write.LanceDataWriter;
import io.tensorlane.connector.lance.write.LanceWriterFactory;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.lance.commit.Rewrite;
import io.tensorlane.lance.maintenance.CompactionPlanner;
import io.tensorlane.lance.partition.Partition;
import io.tensorlane.lance.partition.PartitionMarks;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.snapshot.Snapshot;
import io.tensorlane.lance.write.WrittenFragments;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/** Writes some fragments' rows again in the order of some columns, within each partition. */
record SortedRewrite(SparkSession spark, Snapshot table, List<String> columns) {
  /** One group, or none if there are no rows. The planner has the sizes of a fragment. */
  List<Rewrite.Group> write(LanceWriterFactory writers, CompactionPlanner sizes) {
    List<Column> order = new ArrayList<>(partitionNumbers().stream().toList());
    for (String column : columns) {
      int index =
          Names.require(
              table.fields(),
              column,
              spark.sessionState().conf().caseSensitiveAnalysis(),
              table.table().toString());
      order.add(functions.col(QuotingUtils.quoteIdentifier(table.fields().get(index).getName())));
    }
    if (table.rows() == 0) {
      return List.of();
    } else if (table.hasStableRowIds()) {
      throw new UsageException(
          "The Lance table %s has stable row ids, so optimize cannot sort it."
              .formatted(table.table()));
    }
    List<FragmentSize> fragments = table.fragments().orElseThrow();
    long bytes = fragments.stream().mapToLong(FragmentSize::bytes).sum();
    int tasks = 1 + (int) Math.max((table.rows() - 1) / sizes.maxRows(), bytes / sizes.maxBytes());
    Column[] keys = order.toArray(Column[]::new);
    List<WrittenFragments> written =
        GivenVersion.read(spark, table)
            .select(functions.col("*"), functions.col(RowMetadata._fragid.name()))
            .repartitionByRange(tasks, keys)
            .sortWithinPartitions(keys)
            .queryExecution()
            .toRdd()
            .toJavaRDD()
            .mapPartitions(
                rows -> {
                  try (LanceDataWriter writer = writers.open()) {
                    while (rows.hasNext()) {
                      writer.write(rows.next());
                    }
                    return List.of(writer.finish()).iterator();
                  }
                })
            .collect();
    return List.of(
        new Rewrite.Group(
            fragments.stream().map(FragmentSize::id).toList(),
            WrittenFragments.of(written.stream())));
  }

  /** A number for each row's partition, which keeps those apart. */
  private Optional<Column> partitionNumbers() {
    Map<Partition, Integer> numbers = new HashMap<>();
    HashMap<Integer, Integer> byFragment = new HashMap<>();
    PartitionMarks.of(table)
        .forEach(
            (fragment, partition) ->
                byFragment.put(
                    fragment, numbers.computeIfAbsent(partition, absent -> numbers.size())));
    UDF1<Integer, Integer> lookUp = fragment -> byFragment.getOrDefault(fragment, -1);
    return Optional.of(byFragment)
        .filter(any -> !byFragment.isEmpty())
        .map(
            any ->
                functions
                    .udf(lookUp, DataTypes.IntegerType)
                    .apply(new Column[] {functions.col(RowMetadata._fragid.name())}));
  }
}
