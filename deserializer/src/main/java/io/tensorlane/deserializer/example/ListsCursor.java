package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.row.RowBuffer;
import io.tensorlane.deserializer.wire.FeatureValues;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.FeatureKind;
import io.tensorlane.format.tfrecord.Tensor;
import java.util.List;

/** A tensor whose values are one list. Opening it checks that all lengths add up. */
final class ListsCursor implements TensorCursor {
  private final ColumnSource source;
  private final List<ColumnSource> rowLengths;
  private final ValueDecoder decoder;
  private final int[] declared;
  private final boolean fixed;
  private final long valuesPerTensor;

  /** By level, the length of all its lists, unless it is ragged. */
  private final int[] lengths;

  /** By ragged level, the length of each list and how many were given out. */
  private final int[][] ragged;

  private final int[] taken;
  private int count;

  /** The sources are those of the tensor's features. */
  ListsCursor(Tensor tensor, List<ColumnSource> sources) {
    source = sources.get(0);
    rowLengths = sources.subList(1, sources.size());
    decoder = new ValueDecoder(tensor.type());
    declared = TensorCursor.toArray(tensor.dimensions());
    fixed = !tensor.dimensions().contains(Tensor.ANY) && !tensor.dimensions().contains(0);
    valuesPerTensor =
        tensor.shape().stream().mapToLong(length -> length).reduce(1, (one, other) -> one * other);
    lengths = declared.clone();
    ragged = new int[rowLengths.size()][];
    taken = new int[rowLengths.size()];
  }

  FeatureValues values() {
    return source.values();
  }

  int count() {
    return count;
  }

  @Override
  public boolean open() {
    boolean present = source.openFeature();
    count = present ? source.values().count() : 0;
    if (rowLengths.isEmpty()) {
      // An optional tensor without a value is an empty list.
      if (!present || (fixed && count == 0)) {
        return false;
      }
      TensorCursor.resolve(declared, count, lengths);
      return true;
    }
    long expected = 0;
    for (int level = 0; level < ragged.length; level++) {
      boolean stored = rowLengths.get(level).openFeature();
      present |= stored;
      FeatureValues values = rowLengths.get(level).values();
      ragged[level] = new int[stored ? values.count() : 0];
      taken[level] = 0;
      if (level > 0 && ragged[level].length != expected) {
        throw mismatch(expected, ragged[level].length);
      }
      expected = readLengths(values, ragged[level]);
    }
    if (expected > Integer.MAX_VALUE || expected * valuesPerTensor != count) {
      throw mismatch(expected * valuesPerTensor, count);
    }
    lengths[0] = ragged[0].length;
    return present;
  }

  @Override
  public int nextLength(int level) {
    return level > 0 && level <= ragged.length
        ? ragged[level - 1][taken[level - 1]++]
        : lengths[level];
  }

  @Override
  public void readElements(RowBuffer out, int array, int elements) {
    decoder.readElements(source.values(), out, array, elements);
  }

  @Override
  public void readField(RowBuffer out, int struct, int cell) {
    decoder.readField(source.values(), out, struct, cell);
  }

  /** Gives their sum. */
  private static long readLengths(FeatureValues values, int[] target) {
    long sum = 0;
    for (int i = 0; i < target.length; i++) {
      long length = values.is(FeatureKind.INT64) ? values.nextLong() : -1;
      if (length < 0 || length > Integer.MAX_VALUE) {
        throw new UnfitDataException("its row lengths hold a value that is no length.");
      }
      target[i] = (int) length;
      sum += length;
    }
    return sum;
  }

  private static UnfitDataException mismatch(long expected, int found) {
    return new UnfitDataException(
        "its row lengths add up to %d values, but it has %d.".formatted(expected, found));
  }
}
