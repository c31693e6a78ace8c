package io.tensorlane.format.tfrecord;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tensorlane.format.Json;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Datasets that TFDS built before 4.6 describe a feature by its class and its arguments. */
final class EarlierTfdsFeatures {
  private EarlierTfdsFeatures() {}

  /** The node in today's form. Those inside it stay as they are. */
  static ObjectNode current(JsonNode node) {
    if (node.has("jsonFeature")) {
      return ofArguments(
          node.path("pythonClassName").asText(),
          Json.parse(node.get("jsonFeature").path("json").asText()));
    } else if (!node.has("type")) {
      return node instanceof ObjectNode object ? object : Json.object();
    }
    String type = node.get("type").asText();
    JsonNode content = node.path("content");
    String message = node.path("proto_cls").asText().replaceAll(".*\\.|Feature$", "");
    return message.isEmpty()
        ? ofArguments(type, content)
        : named(type)
            .set(
                StringUtils.uncapitalize(message),
                content.isTextual() ? Json.parse(content.asText()) : content);
  }

  private static ObjectNode ofArguments(String type, JsonNode arguments) {
    ObjectNode node = named(type);
    switch (type.replaceFirst("^tensorflow_datasets\\.core\\.features\\.\\w+\\.", "")) {
      case "FeaturesDict" -> node.putObject("featuresDict").set("features", arguments);
      case "Sequence", "Dataset" ->
          node.putObject("sequence")
              .put("length", arguments.path("length").asText("-1"))
              .set("feature", arguments.path("feature"));
      case "Tensor" -> node.set("tensor", shaped(arguments, "encoding"));
      case "Audio" ->
          node.set(
              "audio", shaped(arguments, "file_format", "sample_rate").put("encoding", "none"));
      case "Image" -> node.set("image", shaped(arguments, "encoding_format", "use_colormap"));
      case "Video" ->
          node.set(
              "video",
              shaped(arguments, "encoding_format", "ffmpeg_extra_args").put("dtype", "uint8"));
      case "BBoxFeature" ->
          node.set("boundingBox", TfdsNodes.shape(List.of(4)).put("dtype", "float32"));
      case "ClassLabel" ->
          node.putObject("classLabel").put("numClasses", arguments.path("num_classes").asText("0"));
      case "Translation", "TranslationVariableLanguages" ->
          node.putObject("translation")
              .put("variableLanguagesPerExample", !type.endsWith("Translation"))
              .set("languages", arguments.path("languages"));
      case "Text" -> node.putObject(arguments.has("use_encoder") ? "unknown" : "text");
      default -> node.putObject("unknown");
    }
    return node;
  }

  private static ObjectNode shaped(JsonNode arguments, String... others) {
    ObjectNode content =
        TfdsNodes.shape(
            Json.elements(arguments.path("shape")).stream()
                .map(length -> length.asInt(Tensor.ANY))
                .toList());
    Stream.concat(Stream.of("dtype"), Stream.of(others))
        .filter(arguments::hasNonNull)
        .forEach(key -> content.set(key, arguments.get(key)));
    return content;
  }

  private static ObjectNode named(String type) {
    return Json.object().put("pythonClassName", type);
  }
}
