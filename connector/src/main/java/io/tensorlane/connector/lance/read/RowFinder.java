package io.tensorlane.connector.lance.read;

import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.scan.FoundRows;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** The addresses of the rows that a pass over a few narrow columns keeps. */
final class RowFinder implements FoundRows {
  private final ScanPass pass;
  private final BoundBatch ids;
  private final @Nullable TopRows top;
  private long left;
  private long[] addresses = new long[0];
  private long[] keys = new long[0];
  private int position = -1;

  /** The pass reads {@link #ids}, and what the order needs. */
  RowFinder(ScanPass pass, Projection ids, @Nullable TopRows top, long limit) {
    this.pass = pass;
    this.ids = new BoundBatch(ids);
    this.top = top;
    left = limit;
  }

  /** The address, and the key if that is another. */
  static Projection ids(FieldPath key) {
    StructType columns = new StructType();
    for (FieldPath id : Stream.of(FieldPath.ROW_ADDRESS, key).distinct().toList()) {
      columns = columns.add(id.column(), DataTypes.LongType);
    }
    return Projection.of(columns, List.of());
  }

  @Override
  public boolean next() {
    return left-- > 0 && (++position < addresses.length || findMore());
  }

  @Override
  public long address() {
    return addresses[position];
  }

  @Override
  public long key() {
    return keys[position];
  }

  private boolean findMore() {
    position = 0;
    while (pass.next()) {
      ColumnarBatch found = ids.load(pass).asVectors();
      addresses = found.column(0).getLongs(0, found.numRows());
      keys = found.column(found.numCols() - 1).getLongs(0, found.numRows());
      if (top == null || !top.offer(pass, addresses, keys)) {
        return withTopRows();
      }
    }
    addresses = new long[0];
    keys = addresses;
    return withTopRows();
  }

  /** Puts first the best of the earlier rows, once no more are ranked. */
  private boolean withTopRows() {
    List<TopRows.Ranked> best = top == null ? List.of() : top.take();
    if (!best.isEmpty()) {
      addresses =
          LongStream.concat(
                  best.stream().mapToLong(TopRows.Ranked::address), LongStream.of(addresses))
              .toArray();
      keys =
          LongStream.concat(best.stream().mapToLong(TopRows.Ranked::key), LongStream.of(keys))
              .toArray();
    }
    return addresses.length > 0;
  }
}
