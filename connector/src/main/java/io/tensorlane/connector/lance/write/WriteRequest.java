package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.store.TableLocation;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/** What to write. Properties, if given, take the place of the table's. */
public record WriteRequest(
    TableLocation table,
    StructType columns,
    WriteMode mode,
    Map<String, String> options,
    Optional<Map<String, String>> properties) {
  public WriteRequest(
      TableLocation table, StructType columns, WriteMode mode, Map<String, String> options) {
    this(table, columns, mode, options, Optional.empty());
  }
}
