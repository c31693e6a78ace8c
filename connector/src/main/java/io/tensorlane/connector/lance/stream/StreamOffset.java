package io.tensorlane.connector.lance.stream;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tensorlane.format.UsageException;
import org.apache.spark.sql.connector.read.streaming.Offset;

/**
 * A position as Spark stores it. Spark stores no start for the first batch, and so each offset also
 * holds where the query began.
 */
final class StreamOffset extends Offset {
  private static final int FORMAT = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  final Position origin;
  final Position position;

  StreamOffset(Position origin, Position position) {
    this.origin = origin;
    this.position = position;
  }

  static StreamOffset parse(String text) {
    try {
      JsonNode offset = JSON.readTree(text);
      if (offset.path("format").asInt() == FORMAT) {
        return new StreamOffset(
            position(offset.required("origin")), position(offset.required("position")));
      }
    } catch (JsonProcessingException | IllegalArgumentException e) {
      throw new UsageException("The checkpoint holds a damaged offset: " + text, e);
    }
    throw new UsageException(
        "The checkpoint is of another source, or of a later Tensorlane. Its offset is " + text);
  }

  @Override
  public String json() {
    ObjectNode offset = JSON.createObjectNode().put("format", FORMAT);
    put(offset.putObject("position"), position);
    put(offset.putObject("origin"), origin);
    return offset.toString();
  }

  private static void put(ObjectNode node, Position position) {
    node.put("version", position.version())
        .put("fragment", position.fragment())
        .put("complete", position.complete())
        .put("fingerprint", position.fingerprint())
        .put("committedAt", position.committedAt());
  }

  private static Position position(JsonNode node) {
    return new Position(
        node.required("version").asLong(),
        node.required("fragment").asInt(),
        node.required("complete").asBoolean(),
        node.required("fingerprint").asText(),
        node.required("committedAt").asText());
  }
}
