package io.tensorlane.cli.convert;

import java.io.Serializable;
import java.util.Arrays;
import org.apache.spark.Partitioner;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.unsafe.Platform;
import scala.Tuple2;

/**
 * Orders rows by their bytes alone. Unlike the order in which Spark reads them, this does not
 * depend on the number of cores or on how a folder is listed.
 */
final class ContentOrder extends Partitioner {
  private static final long serialVersionUID = 1L;

  private final int partitions;

  private ContentOrder(int partitions) {
    this.partitions = partitions;
  }

  static JavaRDD<byte[]> sort(JavaRDD<byte[]> rows) {
    return rows.mapToPair(row -> new Tuple2<>(new Key(row), true))
        .repartitionAndSortWithinPartitions(new ContentOrder(Math.max(1, rows.getNumPartitions())))
        .map(sorted -> sorted._1().row);
  }

  @Override
  public int numPartitions() {
    return partitions;
  }

  /** Each partition takes a range of hashes, so their number does not change the order. */
  @Override
  public int getPartition(Object key) {
    return (int) ((((Key) key).hash * partitions) >>> Integer.SIZE);
  }

  /** An unsigned 32-bit number. */
  private static long hash(byte[] row) {
    return XXH64.hashUnsafeBytes(row, Platform.BYTE_ARRAY_OFFSET, row.length, 0) >>> Integer.SIZE;
  }

  /** Not a record, which Spark's Kryo cannot serialize. */
  private static final class Key implements Comparable<Key>, Serializable {
    private static final long serialVersionUID = 1L;

    private final long hash;
    private final byte[] row;

    Key(byte[] row) {
      this.hash = hash(row);
      this.row = row;
    }

    @Override
    public int compareTo(Key other) {
      return hash != other.hash ? Long.compare(hash, other.hash) : Arrays.compare(row, other.row);
    }
  }
}
