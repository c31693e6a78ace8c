package io.tensorlane.connector.lance.sdk;

import java.util.Map;

/** One batch of a streaming query. */
public record Epoch(String query, long number) {
  boolean isIn(Map<String, String> metadata) {
    return Long.parseLong(metadata.getOrDefault(TableMetadata.STREAM + query, "-1")) >= number;
  }

  void recordIn(Map<String, String> metadata) {
    metadata.put(TableMetadata.STREAM + query, Long.toString(number));
  }
}
