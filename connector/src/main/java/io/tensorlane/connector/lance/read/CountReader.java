package io.tensorlane.connector.lance.read;

import java.util.Collections;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;

/** Gives one row, with the number of the task's rows in each column. */
final class CountReader extends BatchesReader<InternalRow> {
  private final int columns;
  private long count;
  private boolean counted;

  CountReader(TaskBatches batches, int columns) {
    super(batches);
    this.columns = columns;
  }

  static InternalRow row(long count, int columns) {
    return new GenericInternalRow(Collections.nCopies(columns, count).toArray());
  }

  @Override
  public boolean next() {
    if (counted) {
      return false;
    }
    while (batches.next()) {
      count += batches.batch().rows();
    }
    counted = true;
    return true;
  }

  @Override
  public InternalRow get() {
    return row(count, columns);
  }
}
