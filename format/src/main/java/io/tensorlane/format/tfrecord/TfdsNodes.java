package io.tensorlane.format.tfrecord;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tensorlane.format.Json;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.StructField;

/** Makes the nodes of a {@code features.json}. */
public final class TfdsNodes {
  private TfdsNodes() {}

  /** A column of encoded pictures of any size, which TFDS decodes to three channels. */
  public static StructField imageColumn(String name) {
    JsonNode image =
        of(
            "image_feature.Image",
            "image",
            shape(List.of(Tensor.ANY, Tensor.ANY, 3)).put("dtype", "uint8"));
    return TfdsFeatures.columns(dict(Map.of(name, image))).orElseThrow().get(0).toField(List.of());
  }

  static JsonNode dict(Map<String, JsonNode> members) {
    return of(
        "features_dict.FeaturesDict",
        "featuresDict",
        Json.object().set("features", Json.object().setAll(members)));
  }

  static JsonNode sequence(JsonNode element, int length) {
    return of(
        "sequence_feature.Sequence",
        "sequence",
        Json.object().put("length", Integer.toString(length)).set("feature", element));
  }

  static JsonNode tensor(Dtype dtype, List<Integer> shape) {
    return of(
        "tensor_feature.Tensor",
        "tensor",
        shape(shape).put("dtype", dtype.toString()).put("encoding", "none"));
  }

  static JsonNode classLabel(int classes) {
    return of(
        "class_label_feature.ClassLabel",
        "classLabel",
        Json.object().put("numClasses", Integer.toString(classes)));
  }

  static JsonNode text() {
    return of("text_feature.Text", "text", Json.object());
  }

  /** A video is a sequence of these. */
  static JsonNode frame(JsonNode video) {
    ObjectNode image =
        shape(
            Json.elements(video.path("shape").path("dimensions")).stream()
                .skip(1)
                .map(JsonNode::asInt)
                .toList());
    return of(
        "image_feature.Image", "image", image.put("dtype", video.path("dtype").asText("uint8")));
  }

  static ObjectNode shape(List<Integer> lengths) {
    ObjectNode content = Json.object();
    ArrayNode dimensions = content.putObject("shape").putArray("dimensions");
    lengths.forEach(length -> dimensions.add(length.toString()));
    return content;
  }

  private static JsonNode of(String type, String key, JsonNode content) {
    return Json.object()
        .put("pythonClassName", "tensorflow_datasets.core.features." + type)
        .set(key, content);
  }
}
