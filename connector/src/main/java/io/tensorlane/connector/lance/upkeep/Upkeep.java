package io.tensorlane.connector.lance.upkeep;

import io.tensorlane.connector.lance.sdk.Cleanup;
import io.tensorlane.connector.lance.sdk.IndexSpec;
import io.tensorlane.connector.lance.sdk.Indexes;
import io.tensorlane.connector.lance.sdk.Restoration;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.sdk.TableVersion;
import io.tensorlane.connector.lance.sdk.VersionChoice;
import io.tensorlane.connector.lance.sdk.VersionLog;
import io.tensorlane.connector.lance.sdk.VersionTags;
import io.tensorlane.connector.lance.search.IndexPlanner;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.connector.options.Options;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** The actions that {@code LanceTable}, {@code CALL} and the command line share. */
public record Upkeep(SparkSession spark, TableLocation table) {
  public static final String TARGET_ROWS = "target_rows_per_fragment";
  public static final String DELETION_THRESHOLD = "deletion_threshold";
  public static final String RETAIN_HOURS = "retain_hours";
  public static final String DRY_RUN = "dry_run";

  private static final int MAX_OPTION = 999_999_999;
  private static final int WEEK_HOURS = 7 * 24;

  public Report optimize(Map<String, String> given) {
    Options options = Options.only(List.of(TARGET_ROWS, DELETION_THRESHOLD), given, "optimize");
    Compaction.Outcome done =
        new Compaction(
                spark,
                latest(),
                options.integer(TARGET_ROWS, 1, MAX_OPTION),
                options.fraction(DELETION_THRESHOLD).orElse(0.1))
            .run();
    Indexes.update(table);
    return Report.of(
        "fragments_removed BIGINT, fragments_added BIGINT, rows_rewritten BIGINT, version BIGINT",
        done.removed(),
        done.added(),
        done.rows(),
        latestNumber());
  }

  public Report vacuum(Map<String, String> given) {
    Options options = Options.only(List.of(RETAIN_HOURS, DRY_RUN), given, "vacuum");
    Cleanup cleanup =
        new Cleanup(
            table,
            Instant.now()
                .minus(
                    Duration.ofHours(
                        options.integer(RETAIN_HOURS, 0, 1_000_000).orElse(WEEK_HOURS))));
    boolean dryRun = options.flag(DRY_RUN).orElse(false);
    Cleanup.Removed removed = dryRun ? cleanup.estimate() : cleanup.run();
    return Report.of(
        "versions_removed BIGINT, data_files_removed BIGINT, bytes_removed BIGINT, dry_run BOOLEAN",
        removed.versions(),
        removed.dataFiles(),
        removed.bytes(),
        dryRun);
  }

  /** The latest versions, the newest first. */
  public Report history(int limit) {
    if (limit < 1) {
      throw Options.invalid("limit", Integer.toString(limit), "Use a positive number.");
    }
    Map<String, Long> tags = VersionTags.list(table);
    List<Row> rows = new ArrayList<>();
    try (VersionLog log = new VersionLog(table)) {
      List<Long> numbers = List.copyOf(log.times().keySet());
      Optional<VersionLog.Entry> previous = Optional.empty();
      // One more, for the operation of the oldest.
      for (long number :
          numbers.subList((int) Math.max(0, numbers.size() - 1L - limit), numbers.size())) {
        previous =
            log.at(
                number,
                previous
                    .filter(entry -> entry.snapshot().version().number() == number - 1)
                    .map(VersionLog.Entry::fingerprint));
        previous.ifPresent(entry -> rows.add(describe(entry, tags)));
      }
    }
    Collections.reverse(rows);
    return new Report(
        StructType.fromDDL(
            "version BIGINT, timestamp TIMESTAMP, operation STRING, rows BIGINT, fragments BIGINT, tags ARRAY<STRING>"),
        rows.stream().limit(limit).toList());
  }

  public Report restore(VersionChoice choice) {
    TableVersion wanted = Snapshot.load(table, choice).version();
    Restoration.run(wanted);
    return Report.of("restored_version BIGINT, version BIGINT", wanted.number(), latestNumber());
  }

  public Report createTag(String name, VersionChoice choice) {
    TableVersion version = Snapshot.load(table, choice).version();
    VersionTags.create(version, name);
    return Report.of("tag STRING, version BIGINT", name, version.number());
  }

  public Report deleteTag(String name) {
    return Report.of("tag STRING, version BIGINT", name, VersionTags.delete(table, name));
  }

  public Report createIndex(String column, String type, Map<String, String> options) {
    IndexSpec index = IndexPlanner.plan(spark, latest(), column, type, options);
    Indexes.create(table, index);
    return Report.of(
        "column STRING, index_type STRING, version BIGINT",
        index.column(),
        index.kind().name(),
        latestNumber());
  }

  private static Row describe(VersionLog.Entry entry, Map<String, Long> tags) {
    TableVersion version = entry.snapshot().version();
    return RowFactory.create(
        version.number(),
        version.committedAt(),
        entry.operation().name(),
        entry.snapshot().rows(),
        (long) entry.snapshot().fragments().orElseThrow().size(),
        tags.entrySet().stream()
            .filter(tag -> tag.getValue() == version.number())
            .map(Map.Entry::getKey)
            .toArray(String[]::new));
  }

  private Snapshot latest() {
    return Snapshot.load(table, new VersionChoice.Latest());
  }

  private long latestNumber() {
    try (VersionLog log = new VersionLog(table)) {
      return log.latest();
    }
  }
}
