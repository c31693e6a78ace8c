package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.wire.FeatureValues;
import io.tensorlane.format.UnfitDataException;
import org.jspecify.annotations.Nullable;

/** A flat list, value by value: from a feature, or else from a feature list of one value a step. */
final class ElementCursor {
  static final int ABSENT = -1;

  private final ColumnSource source;
  private boolean fromSteps;

  ElementCursor(ColumnSource source) {
    this.source = source;
  }

  ColumnSource source() {
    return source;
  }

  /** The number of elements, or {@link #ABSENT}. */
  int open() {
    if (source.openFeature()) {
      fromSteps = false;
      return source.values().count();
    }
    fromSteps = !source.record().features().has(source.slot()) && source.openFeatureList();
    return fromSteps ? source.steps().count() : ABSENT;
  }

  boolean isFromSteps() {
    return fromSteps;
  }

  /** A cursor whose next value is this element, or null for an empty step. Ask in order. */
  @Nullable FeatureValues element(int index) {
    FeatureValues values = source.values();
    if (!fromSteps) {
      return values;
    }
    source.steps().openStep(index, values);
    if (values.count() > 1) {
      throw new UnfitDataException(
          "step %d has %d values, but the column is a flat array. Declare it as array<array<%s>>."
              .formatted(index, values.count(), source.column().type().sparkType().simpleString()));
    }
    return values.count() == 1 ? values : null;
  }
}
