package io.tensorlane.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.execution.arrow.ArrowWriter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.ArrowUtils;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/** Lance with no connector: Spark's own Arrow classes around the SDK, one table for each part. */
public final class LanceSdkBaseline extends Baseline {
  private static final long serialVersionUID = 1L;
  private static final int BATCH_ROWS = 8192;

  public LanceSdkBaseline() {}

  @Override
  void writePart(Iterator<InternalRow> rows, StructType schema, Path target) throws IOException {
    try (BufferAllocator allocator = new RootAllocator();
        ArrowReader batches = new RowBatches(allocator, rows, schema)) {
      org.lance.Dataset.write()
          .allocator(allocator)
          .reader(batches)
          .uri(target.toString())
          .execute()
          .close();
    }
  }

  @Override
  PartitionReaderFactory readers(StructType columns) {
    return new Readers(List.of(columns.fieldNames()));
  }

  private record Readers(List<String> columns) implements PartitionReaderFactory {
    @Override
    public boolean supportColumnarReads(InputPartition partition) {
      return true;
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      throw new UnsupportedOperationException("This baseline is columnar");
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
      return new BatchReader(((Part) partition).name(), columns);
    }
  }

  private static final class BatchReader implements PartitionReader<ColumnarBatch> {
    private final BufferAllocator allocator = new RootAllocator();
    private final org.lance.Dataset table;
    private final LanceScanner scanner;
    private final ArrowReader batches;
    private ColumnarBatch batch = new ColumnarBatch(new ColumnVector[0]);

    BatchReader(String path, List<String> columns) {
      table = org.lance.Dataset.open().allocator(allocator).uri(path).build();
      scanner =
          table.newScan(new ScanOptions.Builder().columns(columns).batchSize(BATCH_ROWS).build());
      batches = scanner.scanBatches();
    }

    @Override
    public boolean next() throws IOException {
      if (!batches.loadNextBatch()) {
        return false;
      }
      VectorSchemaRoot root = batches.getVectorSchemaRoot();
      ColumnVector[] vectors =
          root.getFieldVectors().stream().map(ArrowColumnVector::new).toArray(ColumnVector[]::new);
      batch = new ColumnarBatch(vectors, root.getRowCount());
      return true;
    }

    @Override
    public ColumnarBatch get() {
      return batch;
    }

    @Override
    public void close() throws IOException {
      try (allocator;
          table;
          scanner) {
        batches.close();
      } catch (Exception e) {
        throw new IOException(e);
      }
    }
  }

  private static final class RowBatches extends ArrowReader {
    private final Iterator<InternalRow> rows;
    private final StructType schema;

    RowBatches(BufferAllocator allocator, Iterator<InternalRow> rows, StructType schema) {
      super(allocator);
      this.rows = rows;
      this.schema = schema;
    }

    @Override
    public boolean loadNextBatch() throws IOException {
      // The SDK may still hold the last batch's buffers, so each batch gets new ones.
      getVectorSchemaRoot().clear();
      ArrowWriter writer = ArrowWriter.create(getVectorSchemaRoot());
      int count = 0;
      for (; count < BATCH_ROWS && rows.hasNext(); count++) {
        writer.write(rows.next());
      }
      writer.finish();
      return count > 0;
    }

    @Override
    public long bytesRead() {
      return 0;
    }

    @Override
    protected void closeReadSource() {}

    @Override
    protected Schema readSchema() {
      return ArrowUtils.toArrowSchema(schema, "UTC", true, false);
    }
  }
}
