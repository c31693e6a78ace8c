package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.wire.EntryIndex;
import io.tensorlane.deserializer.wire.FeatureSteps;
import io.tensorlane.deserializer.wire.FeatureValues;
import io.tensorlane.deserializer.wire.RecordIndex;
import io.tensorlane.format.DataException;
import io.tensorlane.format.tfrecord.Layout;

/** What the current record holds for one column: a feature, a feature list, both or neither. */
record ColumnSource(
    Layout.Leaf column, RecordIndex record, int slot, FeatureValues values, FeatureSteps steps) {

  /** Opens {@link #values} on the feature. False if it is absent or has no kind. */
  boolean openFeature() {
    EntryIndex features = record.features();
    if (!features.has(slot)) {
      return false;
    }
    values.openEntry(record.bytes(), features.start(slot), features.end(slot));
    return !values.isUnset();
  }

  /** Opens {@link #steps} on the feature list. False if it is absent. */
  boolean openFeatureList() {
    EntryIndex lists = record.featureLists();
    if (!lists.has(slot)) {
      return false;
    }
    steps.openEntry(record.bytes(), lists.start(slot), lists.end(slot));
    return true;
  }

  DataException locate(DataException fault) {
    return fault.inFeature(column.name());
  }
}
