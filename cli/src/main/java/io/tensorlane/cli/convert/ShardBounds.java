package io.tensorlane.cli.convert;

import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.LongStream;
import org.apache.spark.Partitioner;

/** Cuts numbered rows into splits, and each split into shards that differ by one row at most. */
final class ShardBounds extends Partitioner {
  private static final long serialVersionUID = 1L;
  private static final double DEFAULT_SHARD_BYTES = 256 << 20;

  /** The number of each shard's first row. */
  private final long[] starts;

  private final int[] firstShards;

  ShardBounds(List<Split> splits, OptionalInt shardsPerSplit, long rows, long bytes) {
    LongStream.Builder shardStarts = LongStream.builder();
    firstShards = new int[splits.size() + 1];
    double allShares = splits.stream().mapToDouble(Split::share).sum();
    double shares = 0;
    long start = 0;
    for (int split = 0; split < splits.size(); split++) {
      shares += splits.get(split).share();
      long end = split == splits.size() - 1 ? rows : Math.round(shares / allShares * (double) rows);
      long size = end - start;
      int wanted =
          shardsPerSplit.orElse(
              (int) Math.ceil((double) bytes / DEFAULT_SHARD_BYTES * splits.get(split).share()));
      int shards = (int) Math.max(1, Math.min(wanted, size));
      for (int shard = 0; shard < shards; shard++) {
        shardStarts.add(start + size / shards * shard + Math.min(shard, size % shards));
      }
      firstShards[split + 1] = firstShards[split] + shards;
      start = end;
    }
    starts = shardStarts.build().toArray();
  }

  boolean isInSplit(int shard, int split) {
    return shard >= firstShards[split] && shard < firstShards[split + 1];
  }

  @Override
  public int numPartitions() {
    return starts.length;
  }

  @Override
  public int getPartition(Object rowNumber) {
    int found = Arrays.binarySearch(starts, (Long) rowNumber);
    int shard = found >= 0 ? found : -found - 2;
    // The shard of an empty split starts where the next one does.
    while (shard + 1 < starts.length && starts[shard + 1] == starts[shard]) {
      shard++;
    }
    return shard;
  }
}
