package io.tensorlane.connector.tfrecord;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tensorlane.deserializer.inference.BytesAs;
import io.tensorlane.format.ColumnKeys;
import io.tensorlane.format.DataException;
import io.tensorlane.format.Json;
import io.tensorlane.format.MalformedDataException;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.DatasetInfo;
import io.tensorlane.format.tfrecord.TfdsColumn;
import io.tensorlane.format.tfrecord.TfdsFeatures;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * What the side files of one TensorFlow Datasets folder say.
 *
 * @param columns empty if a feature is of a class that TFDS does not come with
 * @param shards by their names
 */
record TfdsFolder(
    Path path,
    JsonNode features,
    Optional<List<TfdsColumn>> columns,
    DatasetInfo info,
    Map<String, DatasetInfo.Shard> shards) {
  static final String FEATURES = "features.json";

  /** Empty if it has no {@code features.json} of TFDS's. */
  static Optional<TfdsFolder> read(Path folder, Configuration hadoop) {
    Path file = new Path(folder, FEATURES);
    try {
      Optional<JsonNode> features = SideFiles.read(file, hadoop).map(Json::parse);
      if (features.isPresent() && features.get().isMissingNode()) {
        throw new MalformedDataException("it is empty.");
      } else if (features.filter(TfdsFeatures::isOne).isEmpty()) {
        return Optional.empty();
      }
      Optional<List<TfdsColumn>> columns = TfdsFeatures.columns(features.get());
      file = new Path(folder, DatasetInfo.FILE);
      DatasetInfo info =
          DatasetInfo.of(SideFiles.read(file, hadoop).map(Json::parse).orElseGet(Json::object));
      if (!info.fileFormat().equals("tfrecord")
          && !info.json().path("alternativeFileFormats").toString().contains("tfrecord")) {
        throw new UnfitDataException(
            "the shards are %s files, not TFRecord. Prepare the dataset with file_format='tfrecord'."
                .formatted(info.fileFormat()));
      }
      return Optional.of(new TfdsFolder(folder, features.get(), columns, info, info.shards()));
    } catch (MalformedDataException e) {
      throw new MalformedDataException(
              e.getMessage() + " To read the shards without it, set storedSchema=false.")
          .within(file.toString());
    } catch (DataException e) {
      throw e.within(file.toString());
    }
  }

  Optional<StructType> schema(BytesAs bytesAs, Configuration hadoop) {
    return columns.map(
        all ->
            new StructType(
                all.stream()
                    .map(
                        column ->
                            bytesAs == BytesAs.BINARY
                                ? column.withBytesAs(DataTypes.BinaryType)
                                : column)
                    .map(
                        column ->
                            column.toField(
                                column
                                    .labelsFile()
                                    .map(file -> labels(file, hadoop))
                                    .orElse(List.of())))
                    .toArray(StructField[]::new)));
  }

  List<String> labels(String file, Configuration hadoop) {
    return new String(SideFiles.read(SideFiles.in(path, file), hadoop).orElse(new byte[0]), UTF_8)
        .lines()
        .map(String::strip)
        .filter(name -> !name.isEmpty())
        .toList();
  }

  /** The names that a column for the splits cannot have. */
  Stream<String> takenNames() {
    return columns
        .map(all -> all.stream().map(column -> column.tensor().name().replaceFirst("(?s)/.*", "")))
        .orElseGet(
            () -> Stream.of(ColumnKeys.SPLIT).filter(name -> features.findValue(name) != null));
  }
}
