package io.tensorlane.serializer.example;

import io.tensorlane.format.DataException;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.Layout;
import io.tensorlane.format.tfrecord.Nesting;
import io.tensorlane.format.tfrecord.Tensor;
import io.tensorlane.format.tfrecord.VectorStruct;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.jspecify.annotations.Nullable;

/** Prepends the features of one innermost value of a nested column, walking it from its end. */
final class TensorWriter implements FieldWriter {
  /** One move on the way from the column to the value. */
  private sealed interface Step {}

  private record IntoField(int ordinal, int fieldCount) implements Step {}

  private record IntoList(BiFunction<SpecializedGetters, Integer, ArrayData> elements)
      implements Step {}

  private final String column;
  private final int ordinal;
  private final Tensor tensor;
  private final Step[] path;
  private final ValueEncoder values;
  private final @Nullable TensorBytes encoded;
  private final List<Layout.Leaf> features;
  private final FeatureEncoder[] encoders;
  private final EntryKey[] keys;
  private final int[] declared;

  /** By level, the length of all its lists so far, unless it is ragged. */
  private final int[] lengths;

  /** By ragged level, the lengths of its lists, the last first. */
  private final List<List<Integer>> rowLengths = new ArrayList<>();

  /** Of the encoded tensors, the last length first. */
  private final List<Integer> shapes = new ArrayList<>();

  static List<FieldWriter> of(Layout.Nested column, int ordinal) {
    List<FieldWriter> writers = new ArrayList<>();
    addAll(
        column.nesting(),
        List.of(),
        (tensor, path) -> writers.add(new TensorWriter(column.name(), ordinal, tensor, path)));
    return writers;
  }

  private TensorWriter(String column, int ordinal, Tensor tensor, List<Step> path) {
    this.column = column;
    this.ordinal = ordinal;
    this.tensor = tensor;
    this.path = path.toArray(Step[]::new);
    values = new ValueEncoder(tensor.type());
    encoded = tensor.isEncoded() ? new TensorBytes(tensor) : null;
    features = tensor.features();
    encoders = features.stream().map(FeatureEncoder::new).toArray(FeatureEncoder[]::new);
    keys = features.stream().map(feature -> new EntryKey(feature.name())).toArray(EntryKey[]::new);
    declared = tensor.dimensions().stream().mapToInt(Integer::intValue).toArray();
    lengths = declared.clone();
    for (int level = 1; level < tensor.sequences().size(); level++) {
      rowLengths.add(new ArrayList<>());
    }
  }

  @Override
  public void prepend(InternalRow row, ReverseBuffer out) {
    if (row.isNullAt(ordinal)) {
      return;
    }
    System.arraycopy(declared, 0, lengths, 0, lengths.length);
    rowLengths.forEach(List::clear);
    shapes.clear();
    int sizeBefore = out.size();
    try {
      walk(row, ordinal, 0, 0, out);
    } catch (DataException e) {
      throw e.inColumn(column);
    }
    wrap(0, sizeBefore, out);
    // The shapes are a second tensor, with the same row lengths.
    for (int feature = 1; feature < features.size(); feature++) {
      int level = feature % (rowLengths.size() + 1);
      sizeBefore = out.size();
      (level == 0 ? shapes : rowLengths.get(level - 1)).forEach(out::prependVarint);
      wrap(feature, sizeBefore, out);
    }
  }

  private void wrap(int feature, int sizeBefore, ReverseBuffer out) {
    encoders[feature].wrapValues(out, sizeBefore);
    keys[feature].wrapValue(out, sizeBefore);
  }

  private void walk(SpecializedGetters source, int index, int step, int level, ReverseBuffer out) {
    if (source.isNullAt(index)) {
      throw new UnfitDataException(
          "an array or a map holds a null, and a TFRecord list cannot hold one. Remove nulls with filter() or map_filter(), or replace them with transform().");
    } else if (encoded != null && level == tensor.sequences().size()) {
      encoded.prepend(source, index, out, shapes::add);
    } else if (step == path.length) {
      values.prependValue(source, index, out);
    } else if (path[step] instanceof IntoField field) {
      walk(source.getStruct(index, field.fieldCount), field.ordinal, step + 1, level, out);
    } else {
      ArrayData elements = ((IntoList) path[step]).elements.apply(source, index);
      noteLength(level, elements.numElements());
      if (step == path.length - 1 && encoded == null) {
        values.prependValues(elements, out);
      } else {
        for (int i = elements.numElements() - 1; i >= 0; i--) {
          walk(elements, i, step + 1, level + 1, out);
        }
      }
    }
  }

  private void noteLength(int level, int length) {
    TensorBytes.requireLength(lengths[level], length, tensor);
    if (level > 0 && level <= rowLengths.size()) {
      rowLengths.get(level - 1).add(length);
    } else {
      lengths[level] = length;
    }
  }

  private static void addAll(Nesting nesting, List<Step> path, BiConsumer<Tensor, List<Step>> add) {
    if (nesting instanceof Nesting.Value value) {
      add.accept(value.tensor(), path);
    } else if (nesting instanceof Nesting.Fields struct) {
      for (int field = 0; field < struct.fields().size(); field++) {
        addAll(
            struct.fields().get(field),
            then(path, new IntoField(field, struct.fields().size())),
            add);
      }
    } else if (nesting instanceof Nesting.Entries map) {
      addAll(
          map.key(),
          then(path, new IntoList((source, index) -> source.getMap(index).keyArray())),
          add);
      addAll(
          map.value(),
          then(path, new IntoList((source, index) -> source.getMap(index).valueArray())),
          add);
    } else if (nesting instanceof Nesting.Elements array) {
      IntoList step =
          array.vector()
              ? new IntoList(
                  (source, index) ->
                      VectorStruct.allValues(source.getStruct(index, VectorStruct.FIELD_COUNT)))
              : new IntoList(SpecializedGetters::getArray);
      addAll(array.element(), then(path, step), add);
    }
  }

  private static List<Step> then(List<Step> path, Step step) {
    return Stream.concat(path.stream(), Stream.of(step)).toList();
  }
}
