package io.tensorlane.serializer.arrow;

/**
 * The shape of one innermost field's values, by which a writer can choose how to encode them. A
 * fixed-size list is one value. A <em>gap</em> is a null or empty list above the field.
 */
public final class LeafProfile {
  /** The number of values in a row among which gaps are counted. */
  public static final int WINDOW_VALUES = 4096;

  private static final int BUCKET_VALUES = 512;

  private final ColumnBuilder leaf;
  private final BytesSample sample = new BytesSample();

  /** The gaps of the latest buckets of values, in a ring that covers any window. */
  private final long[] buckets = new long[WINDOW_VALUES / BUCKET_VALUES + 1];

  private long bucket;
  private long gaps;
  private long mostGaps;

  LeafProfile(ColumnBuilder leaf) {
    this.leaf = leaf;
  }

  /** At least the most gaps in any window that ends in this batch. */
  public long mostGaps() {
    return mostGaps;
  }

  /** The size of this batch's largest value. */
  public long widestBytes() {
    return leaf.widestBytes();
  }

  public BytesSample sample() {
    return sample;
  }

  void addGap() {
    long current = leaf.totalCount() / BUCKET_VALUES;
    for (long passed = Math.min(current - bucket, buckets.length); passed > 0; passed--) {
      int reused = (int) ((current - passed + 1) % buckets.length);
      gaps -= buckets[reused];
      buckets[reused] = 0;
    }
    bucket = current;
    buckets[(int) (current % buckets.length)]++;
    mostGaps = Math.max(mostGaps, ++gaps);
  }

  void startBatch() {
    mostGaps = 0;
  }
}
