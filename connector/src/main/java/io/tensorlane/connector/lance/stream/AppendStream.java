package io.tensorlane.connector.lance.stream;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.snapshot.History;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.connector.read.streaming.SupportsTriggerAvailableNow;
import org.apache.spark.sql.types.StructType;

/** Gives each appended row once, as it was in the version that added it. */
public final class AppendStream implements MicroBatchStream, SupportsTriggerAvailableNow {
  private static final Offset UNSTARTED =
      new Offset() {
        @Override
        public String json() {
          return "{}";
        }
      };

  private final SparkSession spark;
  private final Snapshot loaded;
  private final TableHandle table;
  private final StructType columns;
  private final Map<String, String> options;
  private final int maxFragments;
  private final long maxRows;
  private final boolean skipsChanges;
  private final Optional<OptionalLong> startingVersion;
  private long lastVersion = Long.MAX_VALUE;

  /** The columns are those of the loaded version. */
  public AppendStream(
      SparkSession spark, Snapshot loaded, StructType columns, Map<String, String> options) {
    this.spark = spark;
    this.loaded = loaded;
    this.table = loaded.table();
    this.columns = columns;
    this.options = options;
    this.startingVersion = LanceOptions.STARTING_VERSION.find(options);
    this.maxFragments = LanceOptions.MAX_FILES_PER_TRIGGER.get(options);
    this.maxRows =
        LanceOptions.MAX_ROWS_PER_TRIGGER
            .find(options)
            .map(Integer::longValue)
            .orElse(Long.MAX_VALUE);
    this.skipsChanges = LanceOptions.SKIP_CHANGE_COMMITS.get(options);
    LanceOptions.TIME_TRAVEL.forEach(
        option ->
            option
                .given(options)
                .ifPresent(
                    given -> {
                      throw new UsageException(
                          "A stream or a read of appended rows has no option %s. Use %s."
                              .formatted(given.getKey(), LanceOptions.STARTING_VERSION));
                    }));
  }

  @Override
  public Offset initialOffset() {
    return UNSTARTED;
  }

  @Override
  public void prepareForTriggerAvailableNow() {
    try (History history = table.history()) {
      lastVersion = history.latest().number();
    }
  }

  @Override
  public Offset latestOffset() {
    throw new UnsupportedOperationException("Spark asks with a start and a limit");
  }

  /**
   * The limits come from the options, and hold for {@code Trigger.Once} too unless Spark lifts
   * them.
   */
  @Override
  public Offset latestOffset(Offset start, ReadLimit limit) {
    boolean limited = !limit.equals(ReadLimit.allAvailable());
    try (History history = table.history()) {
      Position origin =
          start instanceof StreamOffset known
              ? known.origin
              : AppendCursor.origin(history, startingVersion);
      AppendCursor cursor =
          new AppendCursor(
              history, start instanceof StreamOffset known ? known.position : origin, skipsChanges);
      long rows = 0;
      for (int taken = 0; !limited || taken < maxFragments; taken++) {
        Optional<FragmentSize> next =
            cursor.peek(Math.min(lastVersion, history.latest().number()), taken > 0);
        rows += next.map(FragmentSize::liveRows).orElse(0L);
        if (next.isEmpty() || (limited && taken > 0 && rows > maxRows)) {
          break;
        }
        cursor.advance();
      }
      return new StreamOffset(origin, cursor.position());
    }
  }

  @Override
  public ReadLimit getDefaultReadLimit() {
    return ReadLimit.maxFiles(maxFragments);
  }

  @Override
  public InputPartition[] planInputPartitions(Offset start, Offset end) {
    StreamOffset last = (StreamOffset) end;
    Map<Snapshot, List<FragmentSize>> added = new LinkedHashMap<>();
    try (History history = table.history()) {
      // The range was checked when it was made, perhaps under other options.
      AppendCursor cursor =
          new AppendCursor(
              history,
              start instanceof StreamOffset known ? known.position : last.origin,
              /* skipsChanges= */ true);
      for (Optional<FragmentSize> next = cursor.peek(last.position.version(), false);
          next.isPresent()
              && (cursor.position().version() < last.position.version()
                  || next.get().id() <= last.position.fragment());
          next = cursor.peek(last.position.version(), false)) {
        added.computeIfAbsent(cursor.snapshot(), version -> new ArrayList<>()).add(next.get());
        cursor.advance();
      }
    }
    return added.entrySet().stream()
        .flatMap(
            version ->
                StreamTask.plan(
                    spark, version.getKey().only(version.getValue()), loaded, columns, options)
                    .stream())
        .toArray(InputPartition[]::new);
  }

  /** All from its starting version to this one, as one batch. */
  InputPartition[] planUpTo(long version) {
    lastVersion = version;
    // An offset ends before a version that changed rows, and asking for the next reports that.
    Offset end =
        latestOffset(latestOffset(UNSTARTED, ReadLimit.allAvailable()), ReadLimit.allAvailable());
    return planInputPartitions(UNSTARTED, end);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return task -> ((StreamTask) task).open();
  }

  @Override
  public Offset deserializeOffset(String json) {
    return StreamOffset.parse(json);
  }

  @Override
  public void commit(Offset end) {}

  @Override
  public void stop() {}

  @Override
  public String toString() {
    return "LanceStream[" + table + "]";
  }
}
