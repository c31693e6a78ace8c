package io.tensorlane.format.tfrecord;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tensorlane.format.Json;
import io.tensorlane.format.MalformedDataException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a {@code features.json}, which is TFDS's message {@code Feature} as JSON. */
public final class TfdsFeatures {
  static final int MAX_DEPTH = 32;

  private final List<TfdsColumn> columns = new ArrayList<>();
  private boolean unknown;

  /**
   * Where a node lies.
   *
   * @param keys those of the dicts around it
   * @param wrap puts the node back inside them and its sequences
   */
  private record Place(
      List<String> keys, List<Integer> sequences, int depth, UnaryOperator<JsonNode> wrap) {
    Place inDict(String key, UnaryOperator<JsonNode> dict) {
      return new Place(
          Stream.concat(keys.stream(), Stream.of(key)).toList(),
          sequences,
          depth + 1,
          node -> wrap.apply(dict.apply(node)));
    }

    Place inSequence(int length, UnaryOperator<JsonNode> sequence) {
      return new Place(
          keys,
          Stream.concat(sequences.stream(), Stream.of(length)).toList(),
          depth + 1,
          node -> wrap.apply(sequence.apply(node)));
    }
  }

  private TfdsFeatures() {}

  /** Other tools have files of that name too. */
  public static boolean isOne(JsonNode file) {
    return file.has("pythonClassName") || (file.has("type") && file.has("content"));
  }

  /** Sorted by name. Empty if a feature is of a class whose layout only its own code knows. */
  public static Optional<List<TfdsColumn>> columns(JsonNode root) {
    TfdsFeatures features = new TfdsFeatures();
    features.add(root, new Place(List.of(), List.of(), 0, node -> node));
    features.columns.sort(Comparator.comparing(column -> column.tensor().name()));
    return features.unknown || features.columns.isEmpty()
        ? Optional.empty()
        : Optional.of(features.columns);
  }

  private void add(JsonNode given, Place place) {
    if (place.depth > MAX_DEPTH) {
      throw new MalformedDataException(
          "its features are nested more than %d deep.".formatted(MAX_DEPTH));
    }
    ObjectNode node = EarlierTfdsFeatures.current(given);
    if (node.has("featuresDict")) {
      JsonNode members = node.get("featuresDict").path("features");
      for (String key : Json.keys(members)) {
        add(
            members.get(key),
            place.inDict(
                key,
                member ->
                    with(
                        node,
                        "featuresDict",
                        Json.object().set("features", Json.object().set(key, member)))));
      }
    } else if (node.has("sequence")) {
      int length = length(node.get("sequence").path("length"), place);
      add(
          node.get("sequence").path("feature"),
          place.inSequence(
              length,
              inner ->
                  with(
                      node,
                      "sequence",
                      Json.object()
                          .put("length", Integer.toString(length))
                          .set("feature", inner))));
    } else if (node.has("translation")) {
      JsonNode translation = node.get("translation");
      boolean variable = translation.path("variableLanguagesPerExample").asBoolean();
      for (String key :
          variable
              ? List.of("language", "translation")
              : Json.elements(translation.path("languages")).stream()
                  .map(JsonNode::asText)
                  .toList()) {
        Place text =
            (variable ? place.inSequence(Tensor.ANY, same -> same) : place)
                .inDict(key, any -> node);
        addLeaf(TfdsNodes.text(), text, Dtype.STRING.valueType());
      }
    } else if (node.has("video")) {
      List<Integer> shape = shape(node.get("video"), place);
      addLeaf(
          TfdsNodes.frame(node.get("video")),
          place.inSequence(shape.isEmpty() ? Tensor.ANY : shape.get(0), any -> node),
          ValueType.BINARY);
    } else if (node.has("image") || node.path("audio").path("lazyDecode").asBoolean()) {
      addLeaf(node, place, ValueType.BINARY);
    } else if (node.has("text") || node.has("classLabel")) {
      addLeaf(node, place, node.has("text") ? Dtype.STRING.valueType() : ValueType.LONG);
    } else {
      Stream.of("tensor", "audio", "boundingBox")
          .filter(node::has)
          .findFirst()
          .ifPresentOrElse(key -> addTensor(node, node.get(key), place), () -> unknown = true);
    }
  }

  private void addLeaf(JsonNode node, Place place, ValueType type) {
    addColumn(
        node,
        place,
        new Tensor(
            String.join("/", place.keys),
            type,
            place.sequences,
            List.of(),
            Tensor.Encoding.NONE,
            Dtype.holding(type)));
  }

  private void addTensor(JsonNode node, JsonNode content, Place place) {
    Optional<Dtype> dtype = Dtype.named(content.path("dtype").asText());
    String named =
        content.path("encoding").asText().isEmpty() ? "none" : content.get("encoding").asText();
    Optional<Tensor.Encoding> encoding =
        Stream.of(Tensor.Encoding.values())
            .filter(known -> known.name().equalsIgnoreCase(named))
            .findAny();
    if (dtype.isEmpty()
        || encoding.isEmpty()
        || (dtype.get() == Dtype.STRING && encoding.get() != Tensor.Encoding.NONE)) {
      unknown = true;
    } else {
      addColumn(
          node,
          place,
          new Tensor(
              String.join("/", place.keys),
              dtype.get().valueType(),
              place.sequences,
              shape(content, place),
              encoding.get(),
              dtype.get()));
    }
  }

  private void addColumn(JsonNode node, Place place, Tensor tensor) {
    if (tensor.dimensions().size() > MAX_DEPTH) {
      throw new MalformedDataException("it has more than %d dimensions.".formatted(MAX_DEPTH))
          .inFeature(tensor.name());
    } else if (tensor.dimensions().stream()
            .mapToDouble(length -> Math.max(1, length))
            .reduce(1, (one, other) -> one * other)
        > Integer.MAX_VALUE) {
      throw new MalformedDataException("its shape has more values than a record can hold.")
          .inFeature(tensor.name());
    }
    unknown |= !tensor.isDetermined() || place.keys.isEmpty();
    Optional<String> labels =
        Optional.of(
                place.keys.stream()
                    .map(key -> key.replace('/', '.'))
                    .collect(Collectors.joining("-", "", ".labels.txt")))
            .filter(any -> node.has("classLabel") || node.path("image").has("label"));
    columns.add(new TfdsColumn(tensor, node, place.wrap.apply(node), labels));
  }

  private static List<Integer> shape(JsonNode content, Place place) {
    return Json.elements(content.path("shape").path("dimensions")).stream()
        .map(length -> length(length, place))
        .toList();
  }

  /** Protobuf spells a long as text, and leaves out a zero. */
  private static int length(JsonNode node, Place place) {
    if (!node.isMissingNode() && !node.asText().matches("-1|\\d{1,9}")) {
      throw new MalformedDataException("%s is not a length.".formatted(node))
          .inFeature(String.join("/", place.keys));
    }
    return node.asInt();
  }

  private static JsonNode with(ObjectNode node, String key, JsonNode content) {
    return Json.object().<ObjectNode>setAll(node).set(key, content);
  }
}
