package io.tensorlane.connector.lance;

import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.connector.lance.write.LanceWrite;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.format.UsageException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;

/** The target of a write that brings its own columns: a {@code save()}, or a CREATE or REPLACE. */
final class NewTable implements SupportsWrite, StagedTable {
  private final TableLocation location;
  private final StructType columns;
  private final WriteMode mode;
  private final Map<String, String> properties;
  private boolean planned;

  NewTable(
      TableLocation location, StructType columns, WriteMode mode, Map<String, String> properties) {
    this.location = location;
    this.columns = columns;
    this.mode = mode;
    this.properties = properties;
  }

  static UsageException partitioned() {
    return new UsageException(
        "A Lance table cannot be partitioned: it is one folder of fragments, and a filter on any"
            + " column is pushed down. Leave out partitionBy or PARTITIONED BY.");
  }

  @Override
  public String name() {
    return location.toString();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark derives columns() from it.
  public StructType schema() {
    return columns;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(
        TableCapability.BATCH_WRITE, TableCapability.TRUNCATE, TableCapability.ACCEPT_ANY_SCHEMA);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return new SupportsTruncate() {
      @Override
      public WriteBuilder truncate() {
        return this;
      }

      @Override
      public Write build() {
        planned = true;
        return plan(info.options().asCaseSensitiveMap());
      }
    };
  }

  /** A write has committed by itself. Without one, the table is empty. */
  @Override
  public void commitStagedChanges() {
    if (!planned) {
      plan(Map.of()).commit(new WriterCommitMessage[0]);
    }
  }

  @Override
  public void abortStagedChanges() {}

  private LanceWrite plan(Map<String, String> writeOptions) {
    Map<String, String> options = new HashMap<>(properties);
    options.putAll(writeOptions);
    return LanceWrite.plan(location, columns, mode, options);
  }
}
