package io.tensorlane.deserializer.arrow;

import io.tensorlane.format.DataException;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** The wanted columns of a stream of record batches, one batch at a time. */
public final class ArrowBatch {
  /** A column, and the position of its data in each record batch. */
  public record Source(String name, int position, ArrowColumn column) {}

  private final List<Source> sources;
  private final ArrowColumn[] columns;
  private int length;
  private int @Nullable [] selected;

  public ArrowBatch(List<Source> sources) {
    this.sources = sources;
    this.columns = sources.stream().map(Source::column).toArray(ArrowColumn[]::new);
  }

  /** Turns to a record batch, which must stay alive for as long as its values are read. */
  public void load(ArrowData batch) {
    length = batch.length();
    selected = null;
    for (Source source : sources) {
      try {
        source.column().load(batch.field(source.position()));
      } catch (DataException e) {
        throw e.inColumn(source.name());
      }
    }
  }

  /** Leaves only the rows at these positions, until the next batch. */
  public void select(int[] positions) {
    selected = positions;
  }

  public int rows() {
    return selected == null ? length : selected.length;
  }

  /** Where a row lies in the record batch. */
  public int position(int row) {
    return selected == null ? row : selected[row];
  }

  /** The batch as Spark's vectors, which read Arrow's buffers in place. */
  public ColumnarBatch asVectors() {
    ColumnVector[] vectors = new ColumnVector[columns.length];
    int[] positions = selected;
    Arrays.setAll(
        vectors, i -> positions == null ? columns[i] : new SelectedVector(columns[i], positions));
    return new ColumnarBatch(vectors, rows());
  }

  /** The size of each row as an {@code UnsafeRow}, by its position. */
  public long[] rowBytes() {
    long[] sizes = new long[length];
    Arrays.fill(sizes, UnsafeLayout.structCell(columns.length, columns.length));
    for (ArrowColumn column : columns) {
      column.addFieldBytes(sizes, length);
    }
    return sizes;
  }

  ArrowColumn[] columns() {
    return columns;
  }
}
