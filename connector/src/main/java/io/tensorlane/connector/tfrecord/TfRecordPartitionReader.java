package io.tensorlane.connector.tfrecord;

import static java.util.Objects.requireNonNull;

import io.tensorlane.deserializer.example.RecordSelector;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.jspecify.annotations.Nullable;

/**
 * Reads one task's splits in turn. Spark's own {@code FilePartitionReader} would drop the metrics,
 * and on Spark 4 hide the cause of a fault behind a general message.
 */
final class TfRecordPartitionReader implements PartitionReader<InternalRow> {
  private final Iterator<PartitionedFile> files;
  private final ReadPlan plan;
  private final RecordSelector deserializer;
  private final boolean withMetadata;
  private final ScanMetrics metrics;
  private long rowsLeft;
  private @Nullable PartitionedFile file;
  private @Nullable SplitRecords records;

  /** The partition values and metadata of the current file, if the query needs any. */
  private @Nullable InternalRow constants;

  private @Nullable InternalRow row;

  TfRecordPartitionReader(
      List<PartitionedFile> files,
      ReadPlan plan,
      RecordSelector deserializer,
      boolean withMetadata,
      long limit,
      ScanMetrics metrics) {
    this.files = files.iterator();
    this.plan = plan;
    this.deserializer = deserializer;
    this.withMetadata = withMetadata;
    this.rowsLeft = limit;
    this.metrics = metrics;
  }

  @Override
  public boolean next() throws IOException {
    while (rowsLeft > 0 && (records != null || files.hasNext())) {
      try {
        if (readRow(records != null ? records : openNextFile())) {
          return true;
        }
      } catch (IOException | RuntimeException e) {
        if (!IgnoredFiles.skips(e, FileSplit.of(requireNonNull(file)), plan.options())) {
          throw e;
        }
      }
      closeFile();
    }
    return false;
  }

  @Override
  public InternalRow get() {
    return requireNonNull(row);
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return metrics.values();
  }

  @Override
  public void close() throws IOException {
    InputFileBlockHolder.unset();
    try {
      if (records != null) {
        records.leaveEarly();
      }
    } finally {
      closeFile();
    }
  }

  private boolean readRow(SplitRecords split) throws IOException {
    while (split.next()) {
      InternalRow features = split.decode(deserializer);
      metrics.countRecord(split.current().length());
      if (features != null) {
        row = constants == null ? features : new JoinedRow(features, constants);
        rowsLeft--;
        return true;
      }
    }
    return false;
  }

  private SplitRecords openNextFile() throws IOException {
    file = files.next();
    InputFileBlockHolder.set(file.urlEncodedPath(), file.start(), file.length());
    InternalRow partition = file.partitionValues();
    if (withMetadata) {
      constants =
          new JoinedRow(
              partition, new GenericInternalRow(new Object[] {FileMetadataColumn.valueFor(file)}));
    } else {
      constants = partition.numFields() == 0 ? null : partition;
    }
    records = plan.open(FileSplit.of(file), metrics::countDrop);
    if (file.start() == 0) {
      metrics.countFile();
    }
    return records;
  }

  private void closeFile() throws IOException {
    SplitRecords open = records;
    records = null;
    if (open != null) {
      open.close();
    }
  }
}
