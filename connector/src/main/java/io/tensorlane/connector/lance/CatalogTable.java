package io.tensorlane.connector.lance;

import io.tensorlane.connector.lance.options.TimeTravel;
import io.tensorlane.connector.lance.read.ReadableTable;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.sdk.VersionChoice;
import io.tensorlane.connector.lance.write.LanceWrite;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.connector.options.Options;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.SparkSchemas;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;

/** A table that the catalog found. Spark fits the rows of an INSERT to its columns. */
final class CatalogTable extends ReadableTable implements SupportsWrite {
  private final Snapshot snapshot;
  private final StructType schema;
  private final boolean travelled;

  /** A table that has travelled in time stays at its version, whatever a scan's options say. */
  CatalogTable(SparkSession spark, Snapshot snapshot, boolean travelled) {
    super(spark);
    this.snapshot = snapshot;
    this.schema = SparkSchemas.of(snapshot.schema().getFields());
    this.travelled = travelled;
  }

  @Override
  protected Snapshot snapshot() {
    return snapshot;
  }

  @Override
  protected Snapshot snapshot(Options options) {
    VersionChoice choice = travelled ? new VersionChoice.Latest() : TimeTravel.of(spark, options);
    if (choice instanceof VersionChoice.Latest) {
      return snapshot;
    }
    Snapshot chosen = Snapshot.load(snapshot.version().location(), choice);
    if (!SparkSchemas.of(chosen.schema().getFields()).equals(schema)) {
      throw new UsageException(
          "The Lance table %s has other columns than the latest. Read it with VERSION AS OF, or with load()."
              .formatted(chosen.version()));
    }
    return chosen;
  }

  @Override
  @SuppressWarnings("deprecation") // Spark derives columns() from it.
  public StructType schema() {
    return schema;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(
        TableCapability.BATCH_READ, TableCapability.BATCH_WRITE, TableCapability.TRUNCATE);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return new SupportsTruncate() {
      private WriteMode mode = WriteMode.APPEND;

      @Override
      public WriteBuilder truncate() {
        mode = WriteMode.TRUNCATE;
        return this;
      }

      @Override
      public Write build() {
        return LanceWrite.plan(
            snapshot.version().location(),
            info.schema(),
            mode,
            info.options().asCaseSensitiveMap());
      }
    };
  }
}
