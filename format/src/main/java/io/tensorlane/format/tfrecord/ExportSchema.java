package io.tensorlane.format.tfrecord;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tensorlane.format.Json;
import io.tensorlane.format.MalformedDataException;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The schema that a write leaves in a hidden file. The names of its data files hold the file's
 * fingerprint. Files with other names are listed in it.
 *
 * @param files by their path inside the folder, with their lengths
 */
public record ExportSchema(StructType columns, RecordType recordType, Map<String, Long> files) {
  /** The name of the one that lists its files. */
  public static final String LISTING = ".tensorlane-schema.json";

  /** In a data file's name. */
  public static final Pattern FINGERPRINT = Pattern.compile("\\.s(\\p{XDigit}{12})(?=\\.tfrecord)");

  private static final int VERSION = 1;

  public static ExportSchema of(StructType columns, RecordType recordType) {
    return new ExportSchema(
        new StructType(
            Stream.of(columns.asNullable().fields())
                .map(ExportSchema::withoutSparksKeys)
                .toArray(StructField[]::new)),
        recordType,
        Map.of());
  }

  public static ExportSchema parse(byte[] text) {
    JsonNode file = Json.parse(text);
    Map<String, Long> files = new TreeMap<>();
    Json.keys(file.path("files"))
        .forEach(name -> files.put(name, file.get("files").get(name).asLong()));
    if (file.path("version").asInt() != VERSION) {
      throw new MalformedDataException("it is not of version %d.".formatted(VERSION));
    }
    try {
      return new ExportSchema(
          (StructType) DataType.fromJson(file.path("schema").toString()),
          RecordType.valueOf(file.path("recordType").asText()),
          files);
    } catch (Exception e) {
      // Scala throws checked exceptions here, as when a type's class is absent.
      throw new MalformedDataException("its schema cannot be used: " + e);
    }
  }

  public static String fingerprint(byte[] text) {
    return UUID.nameUUIDFromBytes(text).toString().substring(24);
  }

  public static String fileName(String fingerprint) {
    return ".tensorlane-schema-" + fingerprint + ".json";
  }

  public ExportSchema listing(Map<String, Long> lengths) {
    return new ExportSchema(columns, recordType, new TreeMap<>(lengths));
  }

  /** With the kind of each feature, for readers that do not know Spark's types. */
  public byte[] toJson() {
    ObjectNode file = Json.object().put("version", VERSION).put("recordType", recordType.name());
    file.set("schema", Json.parse(columns.json()));
    RecordLayout layout = new RecordLayout(columns, NameMatching.EXACT);
    ObjectNode kinds = file.putObject("features");
    for (Layout.Leaf leaf :
        (recordType == RecordType.EXAMPLE ? layout.inExamples() : layout).root().leaves()) {
      kinds
          .putObject(leaf.name())
          .put("kind", leaf.type().kind().listName())
          .put("lists", leaf instanceof Layout.Scalar ? 0 : leaf instanceof Layout.Steps ? 2 : 1);
    }
    files.forEach(file.putObject("files")::put);
    return file.toString().getBytes(UTF_8);
  }

  private static StructField withoutSparksKeys(StructField field) {
    MetadataBuilder metadata = new MetadataBuilder().withMetadata(field.metadata());
    Json.keys(Json.parse(field.metadata().json())).stream()
        .filter(key -> key.startsWith("__"))
        .forEach(metadata::remove);
    return new StructField(field.name(), field.dataType(), true, metadata.build());
  }
}
