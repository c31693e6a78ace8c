package io.tensorlane.connector.lance.read;

import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;

/** What the readers of a scan share. */
abstract class BatchesReader<T> implements PartitionReader<T> {
  final TaskBatches batches;

  BatchesReader(TaskBatches batches) {
    this.batches = batches;
  }

  @Override
  public final CustomTaskMetric[] currentMetricsValues() {
    return batches.metrics();
  }

  @Override
  public void close() {
    batches.close();
  }
}
