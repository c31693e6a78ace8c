package io.tensorlane.format.tfrecord;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tensorlane.format.ColumnKeys;
import io.tensorlane.format.Json;
import io.tensorlane.format.MalformedDataException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.StructType;

/** The {@code dataset_info.json} of a TensorFlow Datasets folder. */
public record DatasetInfo(ObjectNode json) {
  public static final String FILE = "dataset_info.json";
  public static final Pattern NAME = Pattern.compile("[A-Za-z]\\w*");
  public static final Pattern VERSION = Pattern.compile("(0|[1-9]\\d*)(\\.(0|[1-9]\\d*)){2}");

  private static final String TEMPLATE = "{DATASET}-{SPLIT}.{FILEFORMAT}-{SHARD_X_OF_Y}";
  private static final Pattern USUAL_SHARD = Pattern.compile("[^-]+-(.+)\\.tfrecord-\\d+-of-\\d+");
  private static final int MAX_SHARDS = 1_000_000;

  /** The records are -1 if their number is not known. */
  public record Shard(String split, long records) {}

  public static DatasetInfo of(JsonNode json) {
    return new DatasetInfo(json instanceof ObjectNode object ? object : Json.object());
  }

  /** What the column of splits holds, if there is one. */
  public static DatasetInfo of(StructType columns) {
    return of(
        Json.parse(
            ColumnKeys.splitOf(columns)
                .map(split -> split.metadata().getString(ColumnKeys.SPLITS))
                .orElse("{}")));
  }

  /** By the name alone. */
  public static Optional<String> splitOf(String shard) {
    return Optional.of(USUAL_SHARD.matcher(shard))
        .filter(Matcher::matches)
        .map(name -> name.group(1));
  }

  public String fileFormat() {
    return json.path("fileFormat").asText("tfrecord");
  }

  /** Its own, or else one after its folder, which may be that of a version. */
  public String name(String folder) {
    String last =
        folder
            .replaceFirst("(/" + VERSION + ")?/*$", "")
            .replaceFirst("(?s).*/", "")
            .replaceFirst("(?i)\\.(tfds|tfrecords?)$", "");
    return json.path("name")
        .asText(last.replaceAll("\\W", "_").replaceFirst("^(?![A-Za-z])", "data"));
  }

  public String version(String folder) {
    String last = folder.replaceFirst("/*$", "").replaceFirst("(?s).*/", "");
    return VERSION.matcher(last).matches() ? last : json.path("version").asText("1.0.0");
  }

  /** Without what describes the files. */
  public DatasetInfo withoutSplits() {
    return new DatasetInfo(
        json.deepCopy()
            .remove(
                List.of("splits", "sizeInBytes", "schema", "features", "alternativeFileFormats")));
  }

  /** Adds a split, and gives the names of its shards. */
  public List<String> addSplit(String name, List<Long> shardRecords, long recordBytes) {
    ObjectNode split =
        json.withArray("splits")
            .addObject()
            .put("filepathTemplate", TEMPLATE)
            .put("name", name)
            .put("numBytes", Long.toString(recordBytes));
    ArrayNode lengths = split.putArray("shardLengths");
    shardRecords.forEach(records -> lengths.add(records.toString()));
    return IntStream.range(0, shardRecords.size())
        .mapToObj(index -> shardName(split, index, shardRecords.size()))
        .toList();
  }

  /** By their names, in order. */
  public Map<String, Shard> shards() {
    Map<String, Shard> shards = new LinkedHashMap<>();
    for (JsonNode split : json.path("splits")) {
      JsonNode lengths = split.path("shardLengths");
      long count = lengths.isEmpty() ? split.path("numShards").asLong() : lengths.size();
      if (shards.size() + count > MAX_SHARDS) {
        throw new MalformedDataException("it lists more than a million shards.");
      }
      for (int index = 0; index < count; index++) {
        shards.put(
            shardName(split, index, (int) count),
            new Shard(split.path("name").asText(), lengths.path(index).asLong(-1)));
      }
    }
    return shards;
  }

  private String shardName(JsonNode split, int index, int count) {
    int digits = Math.max(5, Integer.toString(count).length());
    String own = StringUtils.leftPad(Integer.toString(index), digits, '0');
    String all = StringUtils.leftPad(Integer.toString(count), digits, '0');
    return StringUtils.replaceEach(
        StringUtils.defaultIfEmpty(split.path("filepathTemplate").asText(), TEMPLATE),
        new String[] {
          "{DATASET}", "{SPLIT}", "{FILEFORMAT}", "{SHARD_X_OF_Y}", "{SHARD_INDEX}", "{NUM_SHARDS}"
        },
        new String[] {
          json.path("name").asText(),
          split.path("name").asText(),
          "tfrecord",
          own + "-of-" + all,
          own,
          all
        });
  }
}
