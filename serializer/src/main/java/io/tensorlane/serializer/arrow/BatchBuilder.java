package io.tensorlane.serializer.arrow;

import io.tensorlane.format.arrow.FileFields;
import io.tensorlane.format.arrow.LeafStatistics;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/**
 * Collects rows into record batches of a stored schema. After a row has failed, it can only be
 * closed.
 */
public final class BatchBuilder implements AutoCloseable {
  private final BatchMemory memory;
  private final Members columns;
  private final RowRun run;
  private int rows;

  /** Throws a {@link UsageException} if the given columns do not fit the stored ones. */
  public BatchBuilder(
      StructType given, List<Field> stored, WriteRules rules, BufferAllocator allocator) {
    memory = new BatchMemory(allocator);
    Field row =
        new Field("", FieldType.notNullable(ArrowType.Struct.INSTANCE), FileFields.of(stored));
    columns =
        new ColumnBuilders(rules).members(given, new Target(row, "", memory, /* rounds= */ false));
    run = new RowRun(given.size());
  }

  /** The failure of a row may come from a later call. */
  public void append(InternalRow row) {
    if (!run.add(row)) {
      appendRun();
      columns.append(row);
    } else if (run.isFull()) {
      appendRun();
    }
    rows++;
  }

  public int rows() {
    return rows;
  }

  /** One for each innermost field, depth first. They describe the rows that are yet to be taken. */
  public List<LeafStatistics> statistics() {
    appendRun();
    return List.copyOf(columns.profiles());
  }

  public long bytes() {
    return memory.used + run.byteCount();
  }

  /**
   * The rows since the last call, in buffers that are never written again. The caller closes it.
   */
  public ArrowRecordBatch take() {
    appendRun();
    try (BatchParts parts = new BatchParts()) {
      columns.finish(parts);
      ArrowRecordBatch batch = new ArrowRecordBatch(rows, parts.nodes(), parts.buffers());
      columns.profiles().forEach(LeafProfile::startBatch);
      rows = 0;
      memory.used = 0;
      return batch;
    }
  }

  @Override
  public void close() {
    memory.close();
  }

  private void appendRun() {
    if (run.size() > 0) {
      columns.append(run);
      run.clear();
    }
  }
}
