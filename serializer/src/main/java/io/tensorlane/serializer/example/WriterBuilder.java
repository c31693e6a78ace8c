package io.tensorlane.serializer.example;

import io.tensorlane.format.UsageException;
import io.tensorlane.format.tfrecord.Layout;
import io.tensorlane.format.tfrecord.RecordLayout;
import io.tensorlane.format.tfrecord.Tags;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** Turns a layout into the writers of one of a record's two maps, once. */
final class WriterBuilder {
  private final RecordLayout layout;
  private final FeatureListColumns listColumns;
  private final boolean forFeatureLists;

  private WriterBuilder(
      RecordLayout layout, FeatureListColumns listColumns, boolean forFeatureLists) {
    this.layout = layout;
    this.listColumns = listColumns;
    this.forFeatureLists = forFeatureLists;
  }

  static FieldWriter features(RecordLayout layout, FeatureListColumns listColumns) {
    return new WriterBuilder(layout, listColumns, false).struct(layout.root());
  }

  static FieldWriter featureLists(RecordLayout layout, FeatureListColumns listColumns) {
    return new WriterBuilder(layout, listColumns, true).struct(layout.root());
  }

  private FieldWriter struct(Layout.Struct struct) {
    List<FieldWriter> found = new ArrayList<>();
    for (int ordinal = 0; ordinal < struct.fields().size(); ordinal++) {
      addWriters(struct.fields().get(ordinal), ordinal, found);
    }
    FieldWriter[] writers = found.toArray(FieldWriter[]::new);
    return (row, out) -> {
      for (int i = writers.length - 1; i >= 0; i--) {
        writers[i].prepend(row, out);
      }
    };
  }

  private void addWriters(Layout column, int ordinal, List<FieldWriter> writers) {
    if (column instanceof Layout.Struct struct) {
      FieldWriter fields = struct(struct);
      int fieldCount = struct.fields().size();
      writers.add(
          (row, out) -> {
            if (!row.isNullAt(ordinal)) {
              fields.prepend(row.getStruct(ordinal, fieldCount), out);
            }
          });
      return;
    }
    List<Layout.Leaf> leaves = column.leaves();
    if (column instanceof Layout.Nested nested) {
      if (leaves.stream().anyMatch(listColumns::contains)) {
        throw new UsageException(
            "Column '%s' is not a flat array, so it cannot be in featureLists."
                .formatted(nested.name()));
      }
      writers.addAll(forFeatureLists ? List.of() : TensorWriter.of(nested, ordinal));
      return;
    }
    for (int field = 0; field < leaves.size(); field++) {
      Layout.Leaf leaf = leaves.get(field);
      if (listColumns.contains(leaf) == forFeatureLists) {
        writers.add(leafWriter(column, leaf, field, ordinal));
      }
    }
  }

  private FieldWriter leafWriter(Layout column, Layout.Leaf leaf, int field, int ordinal) {
    if (leaf instanceof Layout.Scalar scalar) {
      return new ScalarWriter(scalar, ordinal);
    }
    String key = forFeatureLists ? layout.featureListName(leaf) : leaf.name();
    ListWriter.Value value =
        column instanceof Layout.ParallelLists lists
            ? parallelList(leaf, lists.fields().size(), field)
            : value(leaf);
    return new ListWriter(leaf.name(), key, ordinal, value);
  }

  private ListWriter.Value value(Layout.Leaf leaf) {
    if (leaf instanceof Layout.Steps steps) {
      return eachAsStep(new FeatureEncoder(steps.step())::prependList);
    }
    FeatureEncoder encoder = new FeatureEncoder(leaf);

    return forFeatureLists ? eachAsStep(encoder::prependScalar) : encoder::prependList;
  }

  private ListWriter.Value parallelList(Layout.Leaf leaf, int fieldCount, int field) {
    FeatureEncoder encoder = new FeatureEncoder(leaf);
    if (forFeatureLists) {
      return eachAsStep(
          (structs, index, out) ->
              encoder.prependScalar(
                  FeatureEncoder.structWithField((ArrayData) structs, index, fieldCount, field),
                  field,
                  out));
    }
    return (source, index, out) ->
        encoder.prependFieldOfEach(source.getArray(index), fieldCount, field, out);
  }

  private static ListWriter.Value eachAsStep(ListWriter.Value step) {
    return (source, index, out) -> {
      ArrayData steps = source.getArray(index);
      ValueEncoder.requireNoNulls(steps);
      for (int i = steps.numElements() - 1; i >= 0; i--) {
        int sizeBefore = out.size();
        step.prepend(steps, i, out);
        out.wrap(Tags.STEP, sizeBefore);
      }
    };
  }
}
