package io.tensorlane.cli.convert;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkContext;
import org.apache.spark.executor.OutputMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** Adds up what tasks report to have written, and counts a task that ran twice once. */
final class WriteTally extends SparkListener implements AutoCloseable {
  private record Task(int stage, int partition) {}

  private final SparkContext spark;
  private final Map<Task, Written> tasks = new ConcurrentHashMap<>();

  private WriteTally(SparkContext spark) {
    this.spark = spark;
  }

  static WriteTally start(SparkContext spark) {
    WriteTally tally = new WriteTally(spark);
    spark.addSparkListener(tally);
    return tally;
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd end) {
    if (end.taskInfo().successful() && end.taskMetrics() != null) {
      OutputMetrics output = end.taskMetrics().outputMetrics();
      tasks.put(
          new Task(end.stageId(), end.taskInfo().partitionId()),
          new Written(output.recordsWritten(), output.bytesWritten()));
    }
  }

  Written total() throws TimeoutException {
    spark.listenerBus().waitUntilEmpty(Duration.ofMinutes(10).toMillis());
    return tasks.values().stream().reduce(Written.NOTHING, Written::plus);
  }

  @Override
  public void close() {
    spark.removeSparkListener(this);
  }
}
