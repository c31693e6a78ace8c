package io.tensorlane.cli.convert;

import java.io.Serializable;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.PartitionPruningRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import scala.Function1;

/**
 * Deals rows out to splits and shards. Every row gets a number, which a shuffle permutes, and each
 * shard takes a range of numbers. Rows travel in Spark's binary form, and spill to disk.
 *
 * @param seed empty to keep the rows' order
 */
public record Sharding(List<Split> splits, OptionalInt shards, OptionalLong seed) {
  public boolean isWanted() {
    return shards.isPresent() || seed.isPresent();
  }

  /** For rows that are all of one split. */
  Sharding withoutSplits() {
    return new Sharding(List.of(Split.WHOLE), shards, seed);
  }

  /** Each split's rows, with one partition for each shard. */
  public Map<Split, Dataset<Row>> apply(Dataset<Row> rows) {
    if (!isWanted()) {
      return Map.of(Split.WHOLE, rows);
    }
    JavaRDD<byte[]> read =
        rows.queryExecution().toRdd().toJavaRDD().map(row -> ((UnsafeRow) row).copy().getBytes());
    JavaRDD<byte[]> ordered = seed.isPresent() ? ContentOrder.sort(read) : read;
    List<long[]> sizes = ordered.mapPartitions(Sharding::rowsAndBytes).collect();
    long[] firstNumbers = new long[sizes.size() + 1];
    for (int partition = 0; partition < sizes.size(); partition++) {
      firstNumbers[partition + 1] = firstNumbers[partition] + sizes.get(partition)[0];
    }
    ShardBounds bounds =
        new ShardBounds(
            splits,
            shards,
            firstNumbers[sizes.size()],
            sizes.stream().mapToLong(size -> size[1]).sum());
    int columns = rows.schema().size();
    RDD<InternalRow> dealt =
        numbered(ordered, firstNumbers)
            .repartitionAndSortWithinPartitions(bounds)
            .map(row -> unpack(row._2(), columns))
            .rdd();
    Map<Split, Dataset<Row>> parts = new LinkedHashMap<>();
    for (Split split : splits) {
      int index = parts.size();
      RDD<InternalRow> own =
          PartitionPruningRDD.create(
              dealt,
              (Function1<Object, Object> & Serializable)
                  shard -> bounds.isInSplit((Integer) shard, index));
      parts.put(
          split,
          rows.queryExecution().sparkSession().internalCreateDataFrame(own, rows.schema(), false));
    }
    return parts;
  }

  private JavaPairRDD<Long, byte[]> numbered(JavaRDD<byte[]> rows, long[] firstNumbers) {
    Permutation shuffle =
        seed.isPresent()
            ? new Permutation(firstNumbers[firstNumbers.length - 1], seed.getAsLong())
            : null;
    return JavaPairRDD.fromJavaRDD(
        rows.mapPartitionsWithIndex(
            (partition, own) ->
                new NumberedRows(
                    own, firstNumbers[partition], firstNumbers[partition + 1], shuffle),
            false));
  }

  private static Iterator<long[]> rowsAndBytes(Iterator<byte[]> rows) {
    long[] size = new long[2];
    rows.forEachRemaining(
        row -> {
          size[0]++;
          size[1] += row.length;
        });
    return List.of(size).iterator();
  }

  private static InternalRow unpack(byte[] bytes, int columns) {
    UnsafeRow row = new UnsafeRow(columns);
    row.pointTo(bytes, bytes.length);
    return row;
  }
}
