package io.tensorlane.connector.lance.maintenance;

import io.tensorlane.connector.options.Option;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.commit.DropIndex;
import io.tensorlane.lance.commit.RecordDistances;
import io.tensorlane.lance.commit.Restore;
import io.tensorlane.lance.commit.Rewrite;
import io.tensorlane.lance.index.IndexSpec;
import io.tensorlane.lance.index.IndexSummary;
import io.tensorlane.lance.index.SearchDistances;
import io.tensorlane.lance.index.TableIndex;
import io.tensorlane.lance.maintenance.Vacuum;
import io.tensorlane.lance.snapshot.History;
import io.tensorlane.lance.snapshot.Ref;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Does what an {@link Action} is asked to. */
public record Maintenance(SparkSession spark, TableHandle table, Map<String, String> arguments) {
  static final Option<Integer> TARGET_ROWS =
      Option.integer("target_rows_per_fragment", 1, 999_999_999);
  static final Option<Double> DELETION_THRESHOLD =
      Option.fraction("deletion_threshold").orElse(0.1);
  static final Option<Integer> RETAIN_HOURS =
      Option.integer("retain_hours", 0, 1_000_000).orElse(7 * 24);
  static final Option<Boolean> DRY_RUN = Option.flag("dry_run").orElse(false);
  static final Option<Integer> LIMIT = Option.integer("limit", 1, Integer.MAX_VALUE);
  static final Option<Ref> VERSION =
      Option.of("version", "", value -> Optional.of(Ref.numberOrTag(value)));
  static final Option<String> TAG = Option.name("tag");

  Report optimize() {
    List<Rewrite.Group> done =
        new Compaction(
                spark,
                table.latest(),
                TARGET_ROWS.find(arguments),
                DELETION_THRESHOLD.get(arguments))
            .run();
    TableIndex.names(table).forEach(indexJob()::refresh);
    return Report.of(
        "fragments_removed BIGINT, fragments_added BIGINT, rows_rewritten BIGINT, version BIGINT",
        done.stream().mapToLong(group -> group.replaced().size()).sum(),
        done.stream().mapToLong(group -> group.written().fragmentCount()).sum(),
        done.stream().mapToLong(group -> group.written().rows()).sum(),
        latestNumber());
  }

  Report vacuum() {
    Vacuum vacuum =
        new Vacuum(table, Instant.now().minus(Duration.ofHours(RETAIN_HOURS.get(arguments))));
    boolean dryRun = DRY_RUN.get(arguments);
    Vacuum.Removed removed = dryRun ? vacuum.estimate() : vacuum.run();
    return Report.of(
        "versions_removed BIGINT, data_files_removed BIGINT, bytes_removed BIGINT, dry_run BOOLEAN",
        removed.versions(),
        removed.dataFiles(),
        removed.bytes(),
        dryRun);
  }

  Report history() {
    Map<String, Long> tags = table.tags().list();
    try (History history = table.history()) {
      return new Report(
          StructType.fromDDL(
              "version BIGINT, timestamp TIMESTAMP, operation STRING, rows BIGINT, fragments BIGINT, tags ARRAY<STRING>"),
          history.newest(LIMIT.find(arguments).orElse(Integer.MAX_VALUE)).stream()
              .map(entry -> describe(entry, tags))
              .toList());
    }
  }

  Report restore() {
    TableVersion wanted = table.snapshot(VERSION.get(arguments)).version();
    table.commit(new Restore(wanted));
    return Report.of("restored_version BIGINT, version BIGINT", wanted.number(), latestNumber());
  }

  Report createTag() {
    long version = table.snapshot(VERSION.find(arguments).orElse(Ref.LATEST)).version().number();
    table.tags().create(TAG.get(arguments), version);
    return Report.of("tag STRING, version BIGINT", TAG.get(arguments), version);
  }

  Report deleteTag() {
    return Report.of(
        "tag STRING, version BIGINT", TAG.get(arguments), table.tags().delete(TAG.get(arguments)));
  }

  Report createIndex() {
    IndexSpec index = IndexPlanner.plan(spark, table.latest(), arguments);
    IndexJob.Outcome built =
        indexJob().create(latest -> IndexPlanner.plan(spark, latest, arguments));
    return Report.of(
        "column STRING, index_type STRING, version BIGINT, index_name STRING, fragments_indexed BIGINT",
        index.column(),
        index.kind().name(),
        latestNumber(),
        index.name(),
        built.fragments());
  }

  Report refreshIndex() {
    String name = existingIndex();
    IndexJob.Outcome built = indexJob().refresh(name);
    return Report.of(
        "fragments_indexed BIGINT, segments_added BIGINT, index_name STRING, version BIGINT",
        built.fragments(),
        built.segments(),
        name,
        latestNumber());
  }

  Report dropIndex() {
    String name = existingIndex();
    table.commit(new RecordDistances(SearchDistances::of));
    table.commit(new DropIndex(name));
    return Report.of(
        "index_name STRING, status STRING, version BIGINT", name, "dropped", latestNumber());
  }

  Report showIndexes() {
    return new Report(
        StructType.fromDDL(
            "name STRING, fields ARRAY<STRING>, index_type STRING, num_indexed_fragments BIGINT, num_indexed_rows BIGINT,"
                + " num_unindexed_fragments BIGINT, num_unindexed_rows BIGINT, indexed_percent DOUBLE, num_segments INT, size_bytes BIGINT"),
        IndexSummary.of(table).stream().map(Maintenance::describe).toList());
  }

  Report addColumns() {
    return Backfill.add(Backfill.source(spark, arguments), table, arguments);
  }

  Report updateColumns() {
    return Backfill.update(Backfill.source(spark, arguments), table, arguments);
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

  private static Row describe(IndexSummary index) {
    long rows = index.indexedRows() + index.unindexedRows();
    return RowFactory.create(
        index.name(),
        index.fields().toArray(String[]::new),
        index.type(),
        index.indexedFragments(),
        index.indexedRows(),
        index.unindexedFragments(),
        index.unindexedRows(),
        rows == 0 ? 100 : 100.0 * (double) index.indexedRows() / (double) rows,
        index.segments(),
        index.bytes().orElse(null));
  }

  private static Row describe(History.Entry entry, Map<String, Long> tags) {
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

  private long latestNumber() {
    return latestNumber(table);
  }

  static long latestNumber(TableHandle table) {
    try (History history = table.history()) {
      return history.latest().number();
    }
  }
}
