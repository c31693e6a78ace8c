package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.row.RowBuffer;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.Tensor;
import java.util.Arrays;
import java.util.List;

/** Gives out one tensor's lists and values in the order in which they lie in a row. */
interface TensorCursor {
  /** False if the record lacks it. */
  boolean open();

  /** The length of the next list at this level, of which 0 is the outermost. */
  int nextLength(int level);

  /** Sets all elements of an innermost array. */
  void readElements(RowBuffer out, int array, int count);

  void readField(RowBuffer out, int struct, int cell);

  /**
   * Fills in the one length that is {@link Tensor#ANY}, or checks that the count suits the shape.
   */
  static void resolve(int[] declared, long count, int[] lengths) {
    long known = 1;
    int open = -1;
    for (int level = 0; level < declared.length; level++) {
      lengths[level] = declared[level];
      if (declared[level] == Tensor.ANY) {
        open = level;
      } else {
        known *= declared[level];
      }
    }
    if (open >= 0) {
      lengths[open] = known == 0 ? 0 : (int) (count / known);
      known *= lengths[open];
    }
    if (known != count) {
      throw new UnfitDataException(
          "it has %d values, which do not fit the shape %s."
              .formatted(count, Arrays.toString(declared)));
    }
  }

  static int[] toArray(List<Integer> lengths) {
    return lengths.stream().mapToInt(Integer::intValue).toArray();
  }
}
