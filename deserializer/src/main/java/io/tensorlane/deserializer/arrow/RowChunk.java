package io.tensorlane.deserializer.arrow;

import io.tensorlane.format.UnfitDataException;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * A run of a batch's rows as {@code UnsafeRow}s, built column by column. It is small enough to stay
 * in the processor's cache meanwhile. A row is valid until the next call, as is Spark's custom.
 */
public final class RowChunk {
  private static final int TARGET_BYTES = 128 << 10;
  private static final int MAX_ROWS = 512;
  private static final int MAX_ROW_BYTES = Integer.MAX_VALUE - 15;

  /** Copying these is several times faster than {@code Arrays.fill}. */
  private static final byte[] ZEROS = new byte[4096];

  byte[] bytes = new byte[TARGET_BYTES];

  /** Where each row lies in the record batch. */
  final int[] positions = new int[MAX_ROWS];

  int rows;
  final int[] starts = new int[MAX_ROWS];

  /** For each row, where its next value of variable length goes. In the end, where it ends. */
  final int[] free = new int[MAX_ROWS];

  private final ArrowBatch batch;
  private final UnsafeRow row;
  private long[] rowBytes = new long[0];
  private int left;

  public RowChunk(ArrowBatch batch) {
    this.batch = batch;
    this.row = new UnsafeRow(batch.columns().length);
  }

  /** Starts on the batch that was loaded last. */
  public void rewind() {
    rowBytes = batch.rowBytes();
    left = batch.rows();
  }

  /** Builds the next rows and gives their number, which is 0 at the end of the batch. */
  public int advance() {
    ArrowColumn[] columns = batch.columns();
    layOut(UnsafeLayout.structCell(columns.length, columns.length));
    for (int field = 0; field < columns.length; field++) {
      columns[field].putFields(this, field, UnsafeLayout.structCell(columns.length, field));
    }
    return rows;
  }

  public UnsafeRow row(int index) {
    row.pointTo(bytes, UnsafeLayout.BASE + starts[index], free[index] - starts[index]);
    return row;
  }

  private void layOut(int fixedBytes) {
    long size = 0;
    int first = batch.rows() - left;
    for (rows = 0; rows < Math.min(MAX_ROWS, left); rows++) {
      int position = batch.position(first + rows);
      if (rows > 0 && size + rowBytes[position] > TARGET_BYTES) {
        break;
      }
      positions[rows] = position;
      starts[rows] = (int) size;
      free[rows] = (int) size + fixedBytes;
      size += rowBytes[position];
    }
    left -= rows;
    if (size > MAX_ROW_BYTES) {
      throw new UnfitDataException(
          "a row would take more than Spark's limit of 2 GiB. Select fewer columns.");
    } else if (size > bytes.length) {
      bytes = new byte[(int) Math.min(size + size / 8, MAX_ROW_BYTES)];
    } else {
      for (int at = 0; at < size; at += ZEROS.length) {
        System.arraycopy(ZEROS, 0, bytes, at, (int) Math.min(ZEROS.length, size - at));
      }
    }
  }
}
