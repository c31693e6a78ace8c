package io.tensorlane.connector.lance;

import io.tensorlane.connector.lance.sdk.DeletedRows;
import io.tensorlane.connector.lance.sdk.RowCommit;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.sdk.TableVersion;
import io.tensorlane.connector.lance.sdk.VersionChoice;
import io.tensorlane.connector.lance.sdk.WrittenFragments;
import io.tensorlane.connector.lance.write.DependentWrite;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.connector.lance.write.WriteRequest;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsRowLevelOperations;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TruncatableTable;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.RowLevelOperationBuilder;
import org.apache.spark.sql.connector.write.RowLevelOperationInfo;
import org.apache.spark.sql.connector.write.SupportsOverwriteV2;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** A table that a catalog found. Spark fits the rows of a statement to its columns. */
abstract class WritableTable extends StreamableTable
    implements SupportsWrite, SupportsRowLevelOperations, TruncatableTable {
  WritableTable(SparkSession spark) {
    super(spark);
  }

  /** Whether the statement that writes to this table reads it too. */
  abstract boolean isReadByItsWrite();

  @Override
  public final Set<TableCapability> capabilities() {
    return Set.of(
        TableCapability.BATCH_READ,
        TableCapability.MICRO_BATCH_READ,
        TableCapability.BATCH_WRITE,
        TableCapability.STREAMING_WRITE,
        TableCapability.TRUNCATE,
        TableCapability.OVERWRITE_BY_FILTER);
  }

  @Override
  public final WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    TableVersion version = snapshot().version();
    Map<String, String> options = info.options().asCaseSensitiveMap();
    SupportsTruncate plain =
        new LanceWriteBuilder(
            new WriteRequest(version.location(), info.schema(), WriteMode.APPEND, options),
            WriteMode.TRUNCATE,
            info.queryId());
    return new SupportsOverwriteV2() {
      @Override
      public WriteBuilder truncate() {
        return plain.truncate();
      }

      @Override
      public WriteBuilder overwrite(Predicate[] filter) {
        MatchingRows replaced = MatchingRows.of(spark, snapshot(), filter);
        return new WriteBuilder() {
          @Override
          public Write build() {
            return new DependentWrite(version, info.schema(), options, replaced::find);
          }
        };
      }

      /** Spark turns a MERGE that only inserts into an append. */
      @Override
      public Write build() {
        return isReadByItsWrite()
            ? new DependentWrite(version, info.schema(), options, DeletedRows::new)
            : plain.build();
      }
    };
  }

  @Override
  public final RowLevelOperationBuilder newRowLevelOperationBuilder(RowLevelOperationInfo info) {
    return () -> new RowOperation(this, snapshot().version(), info.command());
  }

  /** Also a DELETE without a condition. */
  @Override
  public final boolean truncateTable() {
    // A view may hold an earlier version.
    Snapshot latest = Snapshot.load(snapshot().version().location(), new VersionChoice.Latest());
    new RowCommit(latest.version(), Optional.empty())
        .run(
            MatchingRows.of(spark, latest, new Predicate[0]).find(),
            WrittenFragments.of(new WriterCommitMessage[0]),
            /* exclusive= */ false);
    return true;
  }
}
