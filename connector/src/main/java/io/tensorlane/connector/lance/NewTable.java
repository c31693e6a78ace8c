package io.tensorlane.connector.lance;

import io.tensorlane.connector.lance.write.LanceWrite;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.connector.lance.write.WriteRequest;
import io.tensorlane.format.UsageException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;

/**
 * The target of a write that brings its own columns: a {@code save()}, a stream, or a CREATE or
 * REPLACE.
 */
final class NewTable implements SupportsWrite, StagedTable {
  private final WriteRequest request;
  private boolean planned;

  NewTable(WriteRequest request) {
    this.request = request;
  }

  static UsageException partitioned() {
    return new UsageException(
        "A Lance table cannot be partitioned: it is one folder of fragments, and a filter on any"
            + " column is pushed down. Leave out partitionBy or PARTITIONED BY.");
  }

  @Override
  public String name() {
    return request.table().toString();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark derives columns() from it.
  public StructType schema() {
    return request.columns();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(
        TableCapability.BATCH_WRITE,
        TableCapability.STREAMING_WRITE,
        TableCapability.TRUNCATE,
        TableCapability.ACCEPT_ANY_SCHEMA);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    planned = true;
    Map<String, String> options = new HashMap<>(request.options());
    options.putAll(info.options().asCaseSensitiveMap());
    return new LanceWriteBuilder(
        new WriteRequest(
            request.table(), request.columns(), request.mode(), options, request.properties()),
        request.mode() == WriteMode.APPEND ? WriteMode.REPLACE : request.mode(),
        info.queryId());
  }

  /** A write has committed by itself. Without one, the table is empty. */
  @Override
  public void commitStagedChanges() {
    if (!planned) {
      LanceWrite.writeEmpty(request);
    }
  }

  @Override
  public void abortStagedChanges() {}
}
