package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.lance.sdk.FragmentSize;
import io.tensorlane.connector.lance.sdk.RowSelection;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Sizes tasks by bytes, under the settings that Spark uses for files. Tasks keep the rows' order.
 */
final class TaskPlanner {
  private final RowWidth touched;
  private final RowWidth projected;
  private final SparkSession spark;

  /** A task reads the touched columns, which its filter adds to, and holds the projected ones. */
  TaskPlanner(SparkSession spark, RowWidth touched, RowWidth projected) {
    this.spark = spark;
    this.touched = touched;
    this.projected = projected;
  }

  List<LancePartition> plan(List<FragmentSize> fragments) {
    SQLConf conf = spark.sessionState().conf();
    double openCost = (double) conf.filesOpenCostInBytes();
    int leastTasks =
        conf.filesMinPartitionNum().isDefined()
            ? (Integer) conf.filesMinPartitionNum().get()
            : spark.sparkContext().defaultParallelism();
    double total = fragments.stream().mapToDouble(fragment -> bytes(fragment) + openCost).sum();
    double taskBytes =
        Math.max(
            1,
            Math.min(
                (double) conf.filesMaxPartitionBytes(), Math.max(openCost, total / leastTasks)));

    List<LancePartition> tasks = new ArrayList<>();
    List<FragmentSize> packed = new ArrayList<>();
    double packedBytes = 0;
    for (FragmentSize fragment : fragments) {
      if (packedBytes + bytes(fragment) > taskBytes) {
        flush(packed, tasks);
        packedBytes = 0;
      }
      int slices =
          (int) Math.min(Math.ceil(bytes(fragment) / taskBytes), (double) fragment.liveRows());
      if (slices > 1) {
        for (int index = 0; index < slices; index++) {
          tasks.add(
              new LancePartition(
                  new RowSelection.Slice(
                      fragment.id(), fragment.physicalRows(), fragment.liveRows(), index, slices),
                  projected.atLeast(fragment)));
        }
      } else {
        packed.add(fragment);
        packedBytes += bytes(fragment) + openCost;
      }
    }
    flush(packed, tasks);
    return tasks;
  }

  private void flush(List<FragmentSize> packed, List<LancePartition> tasks) {
    if (!packed.isEmpty()) {
      tasks.add(
          new LancePartition(
              new RowSelection.Fragments(packed.stream().map(FragmentSize::id).toList()),
              packed.stream().mapToDouble(projected::atLeast).max().orElseThrow()));
      packed.clear();
    }
  }

  private double bytes(FragmentSize fragment) {
    return touched.atMost(fragment) * (double) fragment.physicalRows();
  }
}
