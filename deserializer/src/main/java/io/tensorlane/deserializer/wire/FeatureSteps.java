package io.tensorlane.deserializer.wire;

import io.tensorlane.deserializer.memory.LargeArrays;
import io.tensorlane.format.tfrecord.Tags;

/** A reusable list of the steps of one FeatureList. */
public final class FeatureSteps {
  private byte[] bytes = new byte[0];

  /** Each step's start, then its end. */
  private int[] bounds = new int[16];

  private int count;

  /** Opens the FeatureList that is the value of a map entry. */
  public void openEntry(byte[] source, int start, int end) {
    bytes = source;
    count = 0;
    for (FieldReader entry = new FieldReader(source, start, end); entry.next(); ) {
      if (entry.tag() == Tags.VALUE) {
        addSteps(entry.content());
      }
    }
  }

  public int count() {
    return count;
  }

  public void openStep(int step, FeatureValues values) {
    values.openFeature(bytes, bounds[2 * step], bounds[2 * step + 1]);
  }

  private void addSteps(FieldReader list) {
    while (list.next()) {
      if (list.tag() == Tags.STEP) {
        if (2 * count == bounds.length) {
          bounds = LargeArrays.doubled(bounds);
        }
        bounds[2 * count] = list.start();
        bounds[2 * count + 1] = list.end();
        count++;
      }
    }
  }
}
