package io.tensorlane.connector.lance.read;

import io.tensorlane.lance.scan.RowSelection;
import io.tensorlane.lance.scan.ScanSpec;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Opens the readers of a scan.
 *
 * @param batchRows 0 if each task works it out
 */
public record LanceReaderFactory(
    ScanSpec spec, Projection projection, Selection selection, int batchRows, boolean columnar)
    implements PartitionReaderFactory {
  /** Spark asks for the factory before it knows a join's keys, so those come with each task. */
  record Partition(RowSelection rows, @Nullable LanceReaderFactory narrowed)
      implements InputPartition {}

  @Override
  public boolean supportColumnarReads(InputPartition partition) {
    return columnar;
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    return new RowReader(batches((Partition) partition));
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
    return new ColumnarReader(batches((Partition) partition));
  }

  RowReader rows(RowSelection task) {
    return new RowReader(new TaskBatches(this, task));
  }

  LanceReaderFactory with(ScanSpec other) {
    return new LanceReaderFactory(other, projection, selection, batchRows, columnar);
  }

  LanceReaderFactory with(Projection other) {
    return new LanceReaderFactory(
        spec.withFields(other.fields()), other, selection, batchRows, columnar);
  }

  LanceReaderFactory with(Selection other) {
    return new LanceReaderFactory(spec, projection, other, batchRows, columnar);
  }

  LanceReaderFactory asRows() {
    return new LanceReaderFactory(spec, projection, selection, batchRows, /* columnar= */ false);
  }

  private TaskBatches batches(Partition task) {
    return new TaskBatches(Objects.requireNonNullElse(task.narrowed, this), task.rows);
  }
}
