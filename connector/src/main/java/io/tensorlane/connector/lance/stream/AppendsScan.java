package io.tensorlane.connector.lance.stream;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;

/**
 * The rows that versions have appended, from a starting one: as a stream, or as a batch up to an
 * ending one.
 */
public final class AppendsScan implements SupportsPushDownRequiredColumns, Scan, Batch {
  private final Function<StructType, AppendStream> streams;
  private final Snapshot loaded;
  private final Map<String, String> options;
  private StructType columns;

  /** The function makes a stream of some columns. */
  public AppendsScan(
      Snapshot loaded,
      StructType columns,
      Map<String, String> options,
      Function<StructType, AppendStream> streams) {
    this.loaded = loaded;
    this.columns = columns;
    this.options = options;
    this.streams = streams;
  }

  @Override
  public void pruneColumns(StructType required) {
    columns = required;
  }

  @Override
  public Scan build() {
    return this;
  }

  @Override
  public StructType readSchema() {
    return columns;
  }

  @Override
  public MicroBatchStream toMicroBatchStream(String checkpoint) {
    if (LanceOptions.ENDING_VERSION.given(options).isPresent()) {
      throw new UsageException("A stream has no option endingVersion. Use a batch read.");
    }
    return streams.apply(columns);
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    long latest = loaded.version().number();
    long last = LanceOptions.ENDING_VERSION.find(options).orElse(latest);
    long first =
        LanceOptions.STARTING_VERSION
            .find(options)
            .orElse(OptionalLong.empty())
            .orElseThrow(
                () ->
                    new UsageException(
                        "A batch read of appended rows needs a number as its startingVersion. For all rows of one version, use versionAsOf."));
    // A job that runs again before any commit starts after the last version, and gets no rows.
    if (last > latest || first > last + 1) {
      throw new UsageException(
          "%s has no versions from startingVersion %d to endingVersion %d. The latest is %d."
              .formatted(loaded.table(), first, last, latest));
    }
    return first > last ? new InputPartition[0] : streams.apply(columns).planUpTo(last);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return streams.apply(columns).createReaderFactory();
  }

  @Override
  public String description() {
    return "Rows appended to " + loaded.table();
  }
}
