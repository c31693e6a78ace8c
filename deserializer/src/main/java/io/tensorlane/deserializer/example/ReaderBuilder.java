package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.wire.FeatureSteps;
import io.tensorlane.deserializer.wire.FeatureValues;
import io.tensorlane.deserializer.wire.RecordIndex;
import io.tensorlane.format.tfrecord.Layout;
import io.tensorlane.format.tfrecord.Tensor;
import java.util.List;

/** Turns a layout into its tree of readers, once. */
final class ReaderBuilder {
  private final RecordIndex record;
  private final FeatureSlots slots;

  /** Columns are read one after another, so they can share a cursor. */
  private final FeatureValues values = new FeatureValues();

  ReaderBuilder(RecordIndex record, FeatureSlots slots) {
    this.record = record;
    this.slots = slots;
  }

  StructReader struct(List<Layout> fields) {
    return new StructReader(record, fields.stream().map(this::column).toArray(ColumnReader[]::new));
  }

  private ColumnReader column(Layout layout) {
    if (layout instanceof Layout.Struct struct) {
      return struct(struct.fields());
    } else if (layout instanceof Layout.ParallelLists lists) {
      return new ParallelListsReader(
          lists.fields().stream()
              .map(field -> new ElementCursor(source(field, new FeatureValues())))
              .toArray(ElementCursor[]::new));
    } else if (layout instanceof Layout.Scalar scalar) {
      return new ScalarReader(source(scalar, values));
    } else if (layout instanceof Layout.Steps steps) {
      return new StepsReader(
          source(steps, values), new ListDecoder(steps.step()), column(steps.ragged()));
    } else if (layout instanceof Layout.Nested nested) {
      return new NestedReader(nested, this::cursor);
    } else if (layout instanceof Layout.Leaf list) {
      return new ListReader(source(list, values), new ListDecoder(list));
    }
    return (out, container, cell) -> false;
  }

  private TensorCursor cursor(Tensor tensor) {
    return tensor.isEncoded()
        ? new EncodedCursor(tensor, tensor.encodedParts().stream().map(this::lists).toList())
        : lists(tensor);
  }

  private ListsCursor lists(Tensor tensor) {
    return new ListsCursor(
        tensor,
        tensor.features().stream().map(feature -> source(feature, new FeatureValues())).toList());
  }

  private ColumnSource source(Layout.Leaf leaf, FeatureValues cursor) {
    return new ColumnSource(leaf, record, slots.assign(leaf), cursor, new FeatureSteps());
  }
}
