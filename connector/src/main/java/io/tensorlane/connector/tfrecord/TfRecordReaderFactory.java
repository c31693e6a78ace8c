package io.tensorlane.connector.tfrecord;

import io.tensorlane.deserializer.example.Spellings;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.PartitionedFile;

/** Sent to the executors. Each task deserializes a copy of its own. */
final class TfRecordReaderFactory implements PartitionReaderFactory {
  private static final long serialVersionUID = 1L;

  private final ReadPlan plan;
  private final EarlyFilter filter;
  private final boolean withMetadata;
  private final long limit;

  // After a coalesce one task has several readers, and up to 4.1 Spark keeps only the last's
  // metrics.
  private final Spellings spellings = new Spellings();
  private final ScanMetrics metrics = new ScanMetrics();

  TfRecordReaderFactory(ReadPlan plan, EarlyFilter filter, boolean withMetadata, long limit) {
    this.filter = filter;
    this.plan = plan;
    this.withMetadata = withMetadata;
    this.limit = limit;
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    List<PartitionedFile> splits = List.of(((FilePartition) partition).files());
    return new TfRecordPartitionReader(
        splits, plan, plan.newDeserializer(spellings, filter), withMetadata, limit, metrics);
  }
}
