package io.tensorlane.format.tfrecord;

import com.fasterxml.jackson.databind.JsonNode;
import io.tensorlane.format.ColumnKeys;
import io.tensorlane.format.Json;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;

/**
 * One column of a TensorFlow Datasets folder. Its field's metadata holds all of this, so that a
 * copy in any format can become the same feature again.
 *
 * @param feature its own node of {@code features.json}
 * @param tree that file with nothing but the way to this node
 * @param labelsFile the name of the file that would hold its class names
 */
public record TfdsColumn(
    Tensor tensor, JsonNode feature, JsonNode tree, Optional<String> labelsFile) {
  private static final int MAX_VECTOR_SIZE = 1 << 16;

  /** Empty for another field, and for one whose type is no longer the feature's. */
  public static Optional<TfdsColumn> of(StructField field) {
    if (!field.metadata().contains(ColumnKeys.TFDS_FEATURE)) {
      return Optional.empty();
    }
    JsonNode stored = Json.parse(field.metadata().getString(ColumnKeys.TFDS_FEATURE));
    return TfdsFeatures.columns(stored.path("tree")).orElse(List.of()).stream()
        .filter(column -> column.tensor.name().equals(stored.path("name").asText()))
        .flatMap(
            column ->
                Stream.of(
                    column,
                    column.withBytesAs(DataTypes.BinaryType),
                    column.withBytesAs(DataTypes.StringType)))
        .filter(
            column -> DataType.equalsIgnoreNullability(column.tensor.sparkType(), field.dataType()))
        .findFirst();
  }

  public TfdsColumn withBytesAs(DataType type) {
    return tensor.dtype() == Dtype.STRING
        ? new TfdsColumn(
            tensor.holding(ValueType.of(type).orElseThrow()), feature, tree, labelsFile)
        : this;
  }

  public StructField toField(List<String> labelNames) {
    MetadataBuilder metadata =
        new MetadataBuilder()
            .putString(
                ColumnKeys.TFDS_FEATURE,
                Json.object().put("name", tensor.name()).set("tree", tree).toString());
    if (!labelNames.isEmpty()) {
      metadata.putStringArray(ColumnKeys.LABEL_NAMES, labelNames.toArray(String[]::new));
    }
    if (feature.hasNonNull("description")) {
      metadata.putString("comment", feature.get("description").asText());
    }
    if (!tensor.dimensions().isEmpty()) {
      metadata.putLongArray(
          ColumnKeys.SHAPE, tensor.dimensions().stream().mapToLong(length -> length).toArray());
    }
    int innermost =
        tensor.shape().isEmpty() ? Tensor.ANY : tensor.shape().get(tensor.shape().size() - 1);
    if (innermost > 0
        && innermost <= MAX_VECTOR_SIZE
        && tensor.type().kind() == FeatureKind.FLOAT) {
      metadata.putLong(ColumnKeys.VECTOR_SIZE, innermost);
    }
    return new StructField(tensor.name(), tensor.sparkType(), true, metadata.build());
  }
}
