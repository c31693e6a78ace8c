package io.tensorlane.connector.lance;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.sdk.DeletedRows;
import io.tensorlane.connector.lance.sdk.RowCommit;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.sdk.TableVersion;
import io.tensorlane.connector.lance.sdk.VersionChoice;
import io.tensorlane.connector.lance.sdk.WrittenFragments;
import io.tensorlane.connector.lance.write.DependentWrite;
import io.tensorlane.connector.lance.write.RowCondition;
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
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.RowLevelOperationBuilder;
import org.apache.spark.sql.connector.write.RowLevelOperationInfo;
import org.apache.spark.sql.connector.write.SupportsOverwriteV2;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;

/** A table that a catalog found. Spark fits the rows of a statement to its columns. */
abstract class WritableTable extends StreamableTable
    implements SupportsWrite, SupportsRowLevelOperations, TruncatableTable {
  WritableTable(SparkSession spark) {
    super(spark);
  }

  /** Whether the statement that writes to this table reads it too. */
  abstract boolean isReadByItsWrite();

  /** Spark builds no scan for a table whose rows it takes from its cache. */
  abstract void noteReadFromCache();

  /** The version that a statement changes. */
  Snapshot target() {
    return snapshot();
  }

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
    Map<String, String> options = info.options().asCaseSensitiveMap();
    LanceOptions.requireHonouredByWrite(options);
    TableVersion version = target().version();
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
        if (LanceWriteBuilder.replaceWhere(options).isPresent()) {
          throw LanceWriteBuilder.replaceWhereMisplaced();
        }
        MatchingRows replaced = MatchingRows.of(spark, target(), filter);
        RowCondition check = RowConditions.of(filter, info.schema());
        return new WriteBuilder() {
          @Override
          public Write build() {
            return new DependentWrite(
                version, info.schema(), options, replaced::find, Optional.of(check));
          }
        };
      }

      /** Spark turns a MERGE that only inserts into an append. */
      @Override
      public Write build() {
        Write append = plain.build();
        return new Write() {
          /** Only now is it known whether a cache stands in for the table. */
          @Override
          public BatchWrite toBatch() {
            return isReadByItsWrite()
                ? new DependentWrite(
                    version, info.schema(), options, DeletedRows::new, Optional.empty())
                : append.toBatch();
          }

          @Override
          public StreamingWrite toStreaming() {
            return append.toStreaming();
          }

          @Override
          public String toString() {
            return append.toString();
          }
        };
      }
    };
  }

  @Override
  public final RowLevelOperationBuilder newRowLevelOperationBuilder(RowLevelOperationInfo info) {
    return () -> new RowOperation(this, target().version(), info.command());
  }

  /** Also a DELETE without a condition. */
  @Override
  public final boolean truncateTable() {
    // A view may hold an earlier version.
    Snapshot latest = Snapshot.load(target().version().location(), new VersionChoice.Latest());
    new RowCommit(latest.version(), Optional.empty())
        .run(
            MatchingRows.of(spark, latest, new Predicate[0]).find(),
            WrittenFragments.of(new WriterCommitMessage[0]),
            /* exclusive= */ false);
    return true;
  }
}
