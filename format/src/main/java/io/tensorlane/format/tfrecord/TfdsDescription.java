package io.tensorlane.format.tfrecord;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tensorlane.format.ColumnKeys;
import io.tensorlane.format.Json;
import io.tensorlane.format.UsageException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The {@code features.json} and the files of class names that describe an export to TFDS.
 *
 * @param labels the class names, by the name of their file
 */
public record TfdsDescription(JsonNode features, Map<String, List<String>> labels) {

  /**
   * Columns that came from TFDS become the features that they were, if they still make up a whole.
   *
   * @param optional the columns and struct fields that hold a null, named as their features are.
   *     TFDS has no null, but parses the absent feature as an empty sequence.
   */
  public static TfdsDescription of(StructType columns, Set<String> optional) {
    Map<String, JsonNode> members = new LinkedHashMap<>();
    Map<String, List<String>> classes = new HashMap<>();
    JsonNode kept = TfdsNodes.dict(Map.of());
    for (StructField column : columns.fields()) {
      Optional<JsonNode> node = member(column.name(), column, optional, classes);
      if (node.isPresent()) {
        members.put(column.name(), node.get());
        JsonNode alone = TfdsNodes.dict(Map.of(column.name(), node.get()));
        JsonNode tree =
            TfdsColumn.of(column)
                .filter(
                    own ->
                        own.tensor().name().equals(column.name())
                            && !(optional.contains(column.name()) && isFixed(own.tensor())))
                .map(TfdsColumn::tree)
                .orElse(alone);
        kept = members.size() == 1 ? tree : merged(kept, tree);
      }
    }
    JsonNode rebuilt = TfdsNodes.dict(members);
    List<TfdsColumn> all =
        TfdsFeatures.columns(rebuilt)
            .orElseThrow(
                () -> new UsageException("A TFDS dataset needs a column that can hold a value."));
    Optional<List<TfdsColumn>> same =
        TfdsFeatures.columns(kept).filter(found -> tensors(found).equals(tensors(all)));
    Map<String, List<String>> labels = new TreeMap<>();
    for (TfdsColumn column : same.orElse(all)) {
      List<String> own = classes.get(column.tensor().name());
      if (own != null) {
        column.labelsFile().ifPresent(file -> labels.put(file, own));
      }
    }
    return new TfdsDescription(same.isPresent() ? kept : rebuilt, labels);
  }

  public List<Tensor> tensors() {
    return tensors(TfdsFeatures.columns(features).orElseThrow());
  }

  /** What decides how the records are parsed. */
  public static List<Tensor> tensors(List<TfdsColumn> columns) {
    return columns.stream().map(TfdsColumn::tensor).toList();
  }

  /** Empty for one that is never stored. */
  private static Optional<JsonNode> member(
      String name, StructField field, Set<String> optional, Map<String, List<String>> classes) {
    DataType type = RecordLayout.stored(field.dataType());
    if (type instanceof NullType) {
      return Optional.empty();
    } else if (type instanceof StructType struct) {
      Map<String, JsonNode> members = new LinkedHashMap<>();
      for (StructField inner : struct.fields()) {
        member(name + "/" + inner.name(), inner, optional, classes)
            .ifPresent(node -> members.put(inner.name(), node));
      }
      return members.isEmpty() ? Optional.empty() : Optional.of(TfdsNodes.dict(members));
    }
    Optional<TfdsColumn> known = TfdsColumn.of(field);
    if (known.isPresent()) {
      noteClasses(name, field, classes);
      return Optional.of(inSequences(known.get(), optional.contains(name)));
    } else if (optional.contains(name)) {
      JsonNode node = plain(name, type, field, classes);
      return Optional.of(node.has("sequence") ? node : TfdsNodes.sequence(node, Tensor.ANY));
    }
    List<Integer> shape = fixedShape(field);
    return Optional.of(
        shape.isEmpty()
            ? plain(name, type, field, classes)
            : TfdsNodes.tensor(Dtype.holding(elementOf(field).orElseThrow()), shape));
  }

  private static Optional<ValueType> elementOf(StructField field) {
    return field.dataType() instanceof ArrayType array
        ? ValueType.of(array.elementType())
        : Optional.empty();
  }

  private static JsonNode inSequences(TfdsColumn column, boolean optional) {
    List<Integer> lengths = new ArrayList<>(column.tensor().sequences());
    if (optional && isFixed(column.tensor())) {
      if (lengths.isEmpty()) {
        lengths.add(Tensor.ANY);
      }
      lengths.set(0, Tensor.ANY);
    }
    JsonNode node = column.feature();
    for (int level = lengths.size() - 1; level >= 0; level--) {
      node = TfdsNodes.sequence(node, lengths.get(level));
    }
    return node;
  }

  /** Whether TFDS cannot parse a record without it. */
  private static boolean isFixed(Tensor tensor) {
    return !tensor.isRagged()
        && !(tensor.isEncoded() ? tensor.sequences() : tensor.dimensions()).contains(Tensor.ANY);
  }

  private static JsonNode plain(
      String name, DataType declared, StructField field, Map<String, List<String>> classes) {
    DataType type = RecordLayout.stored(declared);
    Map<String, JsonNode> members = new LinkedHashMap<>();
    if (type instanceof ArrayType array) {
      return TfdsNodes.sequence(plain(name, array.elementType(), field, classes), Tensor.ANY);
    } else if (RecordLayout.isVector(type)) {
      return TfdsNodes.sequence(TfdsNodes.tensor(Dtype.FLOAT32, List.of()), Tensor.ANY);
    } else if (type instanceof MapType map) {
      StructType entry = new StructType().add("key", map.keyType()).add("value", map.valueType());
      return TfdsNodes.sequence(plain(name, entry, field, classes), Tensor.ANY);
    } else if (type instanceof StructType struct) {
      for (StructField inner : struct.fields()) {
        members.put(
            inner.name(), plain(name + "/" + inner.name(), inner.dataType(), inner, classes));
      }
      return TfdsNodes.dict(members);
    }
    ValueType value = ValueType.of(type).orElseThrow();
    if (value.kind() == FeatureKind.INT64 && noteClasses(name, field, classes)) {
      return TfdsNodes.classLabel(ColumnKeys.labelNames(field).size());
    }
    return value.storage() == ValueType.Storage.STRING
        ? TfdsNodes.text()
        : TfdsNodes.tensor(Dtype.holding(value), List.of());
  }

  private static boolean noteClasses(
      String name, StructField field, Map<String, List<String>> classes) {
    List<String> names = ColumnKeys.labelNames(field);
    if (names.stream()
            .map(String::strip)
            .filter(one -> !one.isEmpty() && one.lines().count() == 1)
            .distinct()
            .count()
        < names.size()) {
      throw new UsageException(
          "TFDS cannot keep the label names of '%s', because one is blank, repeated or has a line break. Cast the column to leave them out."
              .formatted(name));
    }
    return !names.isEmpty() && classes.put(name, names) == null;
  }

  /** Empty unless it is a flat array of vectors or tensors. */
  public static List<Integer> fixedShape(StructField field) {
    if (elementOf(field).isEmpty()) {
      return List.of();
    }
    JsonNode metadata = Json.parse(field.metadata().json());
    JsonNode shape = metadata.path(ColumnKeys.TENSOR_SHAPE);
    return (shape.isArray()
            ? Json.elements(shape).stream()
            : Stream.of(metadata.path(ColumnKeys.VECTOR_SIZE)))
        .map(JsonNode::asInt)
        .filter(length -> length > 0)
        .toList();
  }

  /** Where the two disagree the first stays, and so the other's columns are lost. */
  private static JsonNode merged(JsonNode one, JsonNode other) {
    if (!(one instanceof ObjectNode first)
        || !one.path("pythonClassName").equals(other.path("pythonClassName"))) {
      return one;
    }
    Json.keys(other)
        .forEach(
            key ->
                first.set(
                    key, first.has(key) ? merged(first.get(key), other.get(key)) : other.get(key)));
    return first;
  }

  /** The names of the tensors that are not the same in both. */
  public static Set<String> differences(List<Tensor> one, List<Tensor> other) {
    Set<Tensor> both = new HashSet<>(one);
    both.retainAll(new HashSet<>(other));
    return Stream.concat(one.stream(), other.stream())
        .filter(tensor -> !both.contains(tensor))
        .map(Tensor::name)
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
