package io.tensorlane.cli.source;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tensorlane.format.ColumnKeys;
import io.tensorlane.format.Json;
import io.tensorlane.format.arrow.ArrowSchemas;
import io.tensorlane.format.arrow.FieldKeys;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Carries the features of Hugging Face's datasets from a Parquet footer to field metadata, and
 * back. The library ignores a feature unless the column's Arrow type is just the feature's, so that
 * is kept too.
 */
public final class HuggingFaceFeatures {
  /** On a column: its feature and its Arrow field, as JSON. Stored tables hold it. */
  private static final String KEY = "tensorlane:huggingface";

  private static final String FEATURES = "huggingface";
  private static final String ARROW = "ARROW:schema";

  private HuggingFaceFeatures() {}

  public static boolean areIn(StructType columns) {
    return Stream.of(columns.fields()).anyMatch(column -> featureOf(column).isPresent());
  }

  /** The entries of a footer. */
  public static Map<String, String> footerOf(StructType columns) throws IOException {
    ObjectNode info = Json.object();
    ObjectNode features = info.putObject("info").putObject("features");
    List<Field> fields = new ArrayList<>();
    for (StructField column : columns.fields()) {
      JsonNode kept = featureOf(column).orElseGet(Json::object);
      if (kept.has("feature")) {
        features.set(column.name(), kept.get("feature"));
      }
      Field field =
          kept.has("arrow")
              ? Schema.fromJSON(kept.get("arrow").toString()).getFields().get(0)
              : new ArrowSchemas(true)
                  .fieldOf(DataTypes.createStructField(column.name(), column.dataType(), true));
      fields.add(FieldKeys.renamed(field, column.name(), field.getMetadata()));
    }
    ByteArrayOutputStream schema = new ByteArrayOutputStream();
    MessageSerializer.serialize(
        new WriteChannel(Channels.newChannel(schema)),
        new Schema(fields, Map.of(FEATURES, info.toString())));
    return Map.of(
        FEATURES, info.toString(), ARROW, Base64.getEncoder().encodeToString(schema.toByteArray()));
  }

  /** The names of each ClassLabel in a footer. */
  static Set<JsonNode> classesIn(Map<String, String> footer) {
    return Json.parse(footer.getOrDefault(FEATURES, "{}")).findParents("names").stream()
        .map(label -> label.get("names"))
        .collect(Collectors.toSet());
  }

  static StructType addTo(StructType columns, Map<String, String> footer) {
    if (!footer.containsKey(FEATURES)) {
      return columns;
    }
    JsonNode features = Json.parse(footer.get(FEATURES)).path("info").path("features");
    List<Field> fields = arrowFields(footer.getOrDefault(ARROW, ""));
    return new StructType(
        Stream.of(columns.fields())
            .map(
                column ->
                    features.has(column.name()) && !column.metadata().contains(KEY)
                        ? described(column, features.get(column.name()), fields)
                        : column)
            .toArray(StructField[]::new));
  }

  private static StructField described(StructField column, JsonNode feature, List<Field> fields) {
    ObjectNode kept = Json.object().set("feature", feature);
    fields.stream()
        .filter(field -> field.getName().equals(column.name()))
        .findAny()
        .ifPresent(field -> kept.set("arrow", Json.parse(new Schema(List.of(field)).toJson())));
    MetadataBuilder metadata =
        new MetadataBuilder().withMetadata(column.metadata()).putString(KEY, kept.toString());
    JsonNode value = feature;
    while (value.has("_type") && value.has("feature")) {
      value = value.get("feature");
    }
    if (value.path("_type").asText().equals("ClassLabel")) {
      metadata.putStringArray(
          ColumnKeys.LABEL_NAMES,
          Json.elements(value.path("names")).stream().map(JsonNode::asText).toArray(String[]::new));
    }
    return new StructField(column.name(), column.dataType(), column.nullable(), metadata.build());
  }

  /** A label from elsewhere, such as TFDS, becomes a ClassLabel. */
  private static Optional<JsonNode> featureOf(StructField column) {
    if (column.metadata().contains(KEY)) {
      return Optional.of(Json.parse(column.metadata().getString(KEY)));
    } else if (ColumnKeys.labelNames(column).isEmpty()
        || !(column.dataType() instanceof LongType)) {
      return Optional.empty();
    }
    ObjectNode label = Json.object().put("_type", "ClassLabel");
    ColumnKeys.labelNames(column).forEach(label.putArray("names")::add);
    return Optional.of(Json.object().set("feature", label));
  }

  private static List<Field> arrowFields(String encoded) {
    try (ReadChannel in =
        new ReadChannel(
            Channels.newChannel(new ByteArrayInputStream(Base64.getDecoder().decode(encoded))))) {
      return MessageSerializer.deserializeSchema(in).getFields();
    } catch (IOException | RuntimeException absentOrOfALaterArrow) {
      return List.of();
    }
  }
}
