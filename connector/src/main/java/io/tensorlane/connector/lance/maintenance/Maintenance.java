package io.tensorlane.connector.lance.maintenance;

import io.tensorlane.connector.options.Option;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.commit.DropIndex;
import io.tensorlane.lance.commit.RecordDistances;
import io.tensorlane.lance.commit.Rewrite;
import io.tensorlane.lance.index.IndexSpec;
import io.tensorlane.lance.index.SearchDistances;
import io.tensorlane.lance.index.TableIndex;
import io.tensorlane.lance.maintenance.Retention;
import io.tensorlane.lance.maintenance.Vacuum;
import io.tensorlane.lance.snapshot.History;
import io.tensorlane.lance.write.WrittenFragments;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** One call of an {@link Action}, with the work of those that write. */
public record Maintenance(SparkSession spark, TableHandle table, Map<String, String> arguments) {
  static final Option<Double> RETAIN_HOURS = Option.amount("retain_hours", 1_000_000);
  static final Option<Boolean> DRY_RUN = Option.flag("dry_run").orElse(false);
  static final Option<Long> BEFORE_VERSION = Option.whole("before_version", 0);
  static final Option<Long> BEFORE_MILLIS = Option.whole("before_timestamp_millis", 0);
  static final Option<Boolean> DELETE_UNVERIFIED = Option.flag("delete_unverified").orElse(false);
  static final Option<Boolean> FAIL_ON_TAGS =
      Option.flag("error_if_tagged_old_versions").orElse(false);

  private static final Duration RETAINED = Duration.ofDays(7);

  List<Row> optimize() {
    Optional<Rewrite> rewrite = new Compaction(spark, table.latest(), arguments).run();
    if (!Compaction.DEFER_INDEXES.get(arguments)) {
      TableIndex.names(table).forEach(indexJob()::refresh);
    }
    List<Rewrite.Group> done = rewrite.map(Rewrite::committed).orElse(List.of());
    WrittenFragments written = WrittenFragments.of(done.stream().map(Rewrite.Group::written));
    return Report.row(
        done.stream().mapToLong(group -> group.replaced().size()).sum(),
        (long) written.fragmentCount(),
        written.rows(),
        latestNumber(),
        rewrite.map(Rewrite::filesRemoved).orElse(0L),
        (long) written.files().size());
  }

  List<Row> vacuum() {
    Optional<Instant> committedBefore = BEFORE_MILLIS.find(arguments).map(Instant::ofEpochMilli);
    Optional<Long> beforeVersion = BEFORE_VERSION.find(arguments);
    Optional<Duration> retained =
        RETAIN_HOURS
            .find(arguments)
            .map(
                hours ->
                    Duration.ofMillis((long) (hours * (double) Duration.ofHours(1).toMillis())))
            .or(
                () ->
                    Optional.of(RETAINED)
                        .filter(any -> committedBefore.isEmpty() && beforeVersion.isEmpty()));
    boolean dryRun = DRY_RUN.get(arguments);
    Vacuum.Removed removed =
        new Vacuum(
                table,
                new Retention(
                    retained.map(Instant.now()::minus),
                    committedBefore,
                    beforeVersion,
                    !DELETE_UNVERIFIED.get(arguments),
                    FAIL_ON_TAGS.get(arguments)))
            .run(dryRun);
    return Report.row(
        removed.versions(),
        removed.dataFiles(),
        removed.bytes(),
        dryRun,
        removed.transactionFiles(),
        removed.indexFiles(),
        removed.deletionFiles());
  }

  List<Row> createIndex() {
    IndexSpec index = IndexPlanner.plan(spark, table.latest(), arguments);
    IndexJob.Outcome built =
        indexJob().create(latest -> IndexPlanner.plan(spark, latest, arguments));
    return Report.row(
        index.column(), index.kind().name(), latestNumber(), index.name(), built.fragments());
  }

  List<Row> refreshIndex() {
    String name = existingIndex();
    IndexJob.Outcome built = indexJob().refresh(name);
    return Report.row(built.fragments(), built.segments(), name, latestNumber());
  }

  List<Row> dropIndex() {
    String name = existingIndex();
    table.commit(new RecordDistances(SearchDistances::of));
    table.commit(new DropIndex(name));
    return Report.row(name, "dropped", latestNumber());
  }

  List<Row> addColumns() {
    return Backfill.add(Backfill.source(spark, arguments), table, arguments).rows();
  }

  List<Row> updateColumns() {
    return Backfill.update(Backfill.source(spark, arguments), table, arguments).rows();
  }

  private IndexJob indexJob() {
    return new IndexJob(spark, table, IndexOptions.SEGMENTS.find(arguments));
  }

  private String existingIndex() {
    String name = IndexOptions.NAME.get(arguments);
    List<String> names = TableIndex.names(table);
    if (!names.contains(name)) {
      throw new UsageException(
          "The Lance table %s has no index '%s'. It has %s."
              .formatted(table, name, names.isEmpty() ? "none" : names));
    }
    return name;
  }

  long latestNumber() {
    return latestNumber(table);
  }

  static long latestNumber(TableHandle table) {
    try (History history = table.history()) {
      return history.latest().number();
    }
  }
}
