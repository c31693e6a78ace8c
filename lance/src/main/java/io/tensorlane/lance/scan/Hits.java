package io.tensorlane.lance.scan;

import java.util.Arrays;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/** The rows that a search has found, by ascending address, each with a score or a distance. */
public final class Hits {
  public static final Hits NONE = new Hits(new long[0], new float[0]);

  private final long[] addresses;
  private final float[] scores;

  private Hits(long[] addresses, float[] scores) {
    this.addresses = addresses;
    this.scores = scores;
  }

  /** Takes rows in any order. One that comes twice keeps its higher score. */
  public static final class Builder {
    private long[] addresses = new long[16];
    private float[] scores = new float[16];
    private int count;

    public Builder() {}

    public void add(long address, float score) {
      if (count == addresses.length) {
        addresses = Arrays.copyOf(addresses, 2 * count);
        scores = Arrays.copyOf(scores, 2 * count);
      }
      addresses[count] = address;
      scores[count++] = score;
    }

    public void addAll(Hits more) {
      for (int i = 0; i < more.size(); i++) {
        add(more.addresses[i], more.scores[i]);
      }
    }

    public Hits build() {
      long[] sorted = Arrays.copyOf(addresses, count);
      Arrays.sort(sorted);
      long[] distinct =
          IntStream.range(0, count)
              .filter(i -> i == 0 || sorted[i] != sorted[i - 1])
              .mapToLong(i -> sorted[i])
              .toArray();
      float[] best = new float[distinct.length];
      Arrays.fill(best, Float.NEGATIVE_INFINITY);
      for (int i = 0; i < count; i++) {
        int position = Arrays.binarySearch(distinct, addresses[i]);
        best[position] = Math.max(best[position], scores[i]);
      }
      return new Hits(distinct, best);
    }
  }

  public static int fragmentOf(long address) {
    return (int) (address >>> Integer.SIZE);
  }

  /** The rows of any, each with its highest score. */
  public static Hits anyOf(List<Hits> parts) {
    Builder all = new Builder();
    parts.forEach(all::addAll);
    return all.build();
  }

  public int size() {
    return addresses.length;
  }

  /** It must not be changed. */
  public long[] addresses() {
    return addresses;
  }

  /** NaN for another row. */
  public float scoreOf(long address) {
    int position = Arrays.binarySearch(addresses, address);
    return position < 0 ? Float.NaN : scores[position];
  }

  /** The rows of both, with the sums of their scores. */
  public Hits and(Hits other) {
    return where(other::has).rescored((address, score) -> score + other.scoreOf(address));
  }

  /** The rows of either, with the sums of their scores. */
  public Hits plus(Hits other) {
    return anyOf(List.of(where(row -> !other.has(row)), other.where(row -> !has(row)), and(other)));
  }

  public Hits times(float factor) {
    return rescored((address, score) -> score * factor);
  }

  public Hits where(LongPredicate kept) {
    Builder some = new Builder();
    for (int i = 0; i < size(); i++) {
      if (kept.test(addresses[i])) {
        some.add(addresses[i], scores[i]);
      }
    }
    return some.build();
  }

  /** Those with the highest scores, and of equal ones the first. */
  public Hits highest(int count) {
    if (size() <= count) {
      return this;
    }
    float[] sorted = scores.clone();
    Arrays.sort(sorted);
    float least = sorted[size() - count];
    int[] ties = {
      (int) IntStream.range(size() - count, size()).filter(i -> sorted[i] == least).count()
    };
    return where(row -> scoreOf(row) > least || (scoreOf(row) == least && ties[0]-- > 0));
  }

  /** Whether at least so many rows score above the lowest, so that no tie with those was cut. */
  public boolean hasAboveLowest(int count) {
    double lowest = IntStream.range(0, size()).mapToDouble(i -> scores[i]).min().orElse(0);
    return IntStream.range(0, size()).filter(i -> scores[i] > lowest).count() >= count;
  }

  public boolean has(long address) {
    return Arrays.binarySearch(addresses, address) >= 0;
  }

  private interface Scorer {
    float of(long address, float score);
  }

  private Hits rescored(Scorer scorer) {
    float[] changed = new float[size()];
    for (int i = 0; i < changed.length; i++) {
      changed[i] = scorer.of(addresses[i], scores[i]);
    }
    return new Hits(addresses, changed);
  }
}
