package io.tensorlane.deserializer.arrow;

import io.tensorlane.format.DataException;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** The wanted columns of a stream of record batches, one batch at a time. */
public final class ArrowBatch {
  /** A column, and the position of its data in each record batch. */
  public record Source(String name, int position, ArrowColumn column) {}

  private final List<Source> sources;
  private final ArrowColumn[] columns;
  private int rows;

  public ArrowBatch(List<Source> sources) {
    this.sources = sources;
    this.columns = sources.stream().map(Source::column).toArray(ArrowColumn[]::new);
  }

  /** Turns to a record batch, which must stay alive for as long as its values are read. */
  public void load(ArrowData batch) {
    rows = batch.length();
    for (Source source : sources) {
      try {
        source.column().load(batch.field(source.position()));
      } catch (DataException e) {
        throw e.inColumn(source.name());
      }
    }
  }

  public int rows() {
    return rows;
  }

  /** The batch as Spark's vectors, which read Arrow's buffers in place. */
  public ColumnarBatch asVectors() {
    return new ColumnarBatch(Arrays.copyOf(columns, columns.length, ColumnVector[].class), rows);
  }

  /** The size of each row as an {@code UnsafeRow}. */
  public long[] rowBytes() {
    long[] sizes = new long[rows];
    Arrays.fill(sizes, UnsafeLayout.structCell(columns.length, columns.length));
    for (ArrowColumn column : columns) {
      column.addFieldBytes(sizes, rows);
    }
    return sizes;
  }

  ArrowColumn[] columns() {
    return columns;
  }
}
