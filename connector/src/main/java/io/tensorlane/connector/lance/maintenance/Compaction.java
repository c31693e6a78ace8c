package io.tensorlane.connector.lance.maintenance;

import io.tensorlane.connector.interop.Plans;
import io.tensorlane.connector.interop.TaskNumbers;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.read.GivenVersion;
import io.tensorlane.connector.lance.read.LanceScan;
import io.tensorlane.connector.lance.read.ReadTask;
import io.tensorlane.connector.lance.write.LanceDataWriter;
import io.tensorlane.connector.lance.write.LanceWriterFactory;
import io.tensorlane.connector.options.Option;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.commit.ReserveFragments;
import io.tensorlane.lance.commit.Rewrite;
import io.tensorlane.lance.maintenance.CompactionPlanner;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.snapshot.Snapshot;
import io.tensorlane.lance.workaround.MisreadPages;
import io.tensorlane.lance.write.Dictionaries;
import io.tensorlane.lance.write.RowLineage;
import io.tensorlane.lance.write.WrittenFragments;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Rewrites small fragments, and those with many deleted rows, in one task for each group. It uses
 * the connector's reader and writer, since the SDK's compaction lacks their guards against its
 * encoder's faults.
 */
record Compaction(SparkSession spark, Snapshot table, Map<String, String> arguments) {
  static final Option<String> WHERE = Option.text("where");
  static final Option<Boolean> DEFER_INDEXES = Option.flag("defer_index_remap").orElse(false);

  private static final int MAX_COUNT = 999_999_999;
  private static final Option<Integer> TARGET_ROWS =
      Option.integer("target_rows_per_fragment", 1, MAX_COUNT);
  private static final Option<Double> DELETION_THRESHOLD =
      Option.fraction("deletion_threshold").alias("materialize_deletions_threshold").orElse(0.1);
  private static final Option<Boolean> DROPS_DELETED =
      Option.flag("materialize_deletions").orElse(true);
  private static final Option<List<String>> SORT_BY = Option.names("sort_by");
  private static final Option<Integer> MAX_FRAGMENTS =
      Option.integer("max_source_fragments", 1, MAX_COUNT);

  /** Keeps a task short, whatever the rows' size. */
  private static final long MAX_GROUP_BYTES = 1L << 30;

  static Action.Argument[] options() {
    return new Action.Argument[] {
      Action.Argument.named(
          TARGET_ROWS, "INT", "By default the table's max_rows_per_file, or 1,048,576."),
      Action.Argument.named(
          DELETION_THRESHOLD,
          "DOUBLE",
          "Rewrite a fragment of which more than this share is deleted."),
      Action.Argument.named(SORT_BY, "STRING", "Rewrite all rows in the order of these columns."),
      Action.Argument.named(WHERE, "STRING", "Skip the fragments that cannot meet this condition."),
      Action.Argument.named(LanceOptions.MAX_BYTES_PER_FILE, "STRING", "As in a write."),
      Action.Argument.named(LanceOptions.BATCH_SIZE, "INT", "As in a write."),
      Action.Argument.named(
          DROPS_DELETED, "BOOLEAN", "Whether deleted rows are a reason to rewrite."),
      Action.Argument.named(MAX_FRAGMENTS, "INT", "Rewrite at most so many fragments."),
      Action.Argument.named(DEFER_INDEXES, "BOOLEAN", "Leave the indexes to a later refresh."),
      Action.Argument.withoutEffect(Option.integer("max_rows_per_group", 1, MAX_COUNT), "INT"),
      Action.Argument.withoutEffect(Option.integer("num_threads", 1, MAX_COUNT), "INT")
    };
  }

  /** Empty if there was nothing to rewrite. */
  Optional<Rewrite> run() {
    Map<String, String> sizes = new HashMap<>(arguments);
    sizes
        .keySet()
        .removeIf(
            key ->
                Stream.of(LanceOptions.MAX_BYTES_PER_FILE, LanceOptions.BATCH_SIZE)
                    .noneMatch(size -> size.key().equalsIgnoreCase(key)));
    TARGET_ROWS
        .find(arguments)
        .ifPresent(rows -> sizes.put(LanceOptions.MAX_ROWS_PER_FILE.key(), rows.toString()));
    LanceWriterFactory writers =
        LanceWriterFactory.forRewrite(table.version(), table.columns(), sizes);
    Snapshot part = WHERE.find(arguments).map(this::fragmentsFor).orElse(table);
    CompactionPlanner planner =
        new CompactionPlanner(
            writers.files().maxRows(),
            Math.min(MAX_GROUP_BYTES, writers.files().maxBytes()),
            DROPS_DELETED.get(arguments) ? DELETION_THRESHOLD.get(arguments) : 1);
    int most = MAX_FRAGMENTS.find(arguments).orElse(Integer.MAX_VALUE);
    List<Rewrite.Group> groups =
        SORT_BY
            .find(arguments)
            .map(
                columns ->
                    new SortedRewrite(
                            spark,
                            table.only(
                                part.fragments().orElseThrow().stream().limit(most).toList()),
                            columns)
                        .write(writers, planner))
            .orElseGet(() -> write(planner.groups(part, most), writers));
    Optional<Rewrite> rewrite =
        Optional.of(groups)
            .filter(any -> !groups.isEmpty())
            .map(any -> new Rewrite(table.version(), writers.files(), groups));
    rewrite.ifPresent(table.table()::commit);
    return rewrite;
  }

  /** Those that a scan with this filter would read. */
  private Snapshot fragmentsFor(String condition) {
    return Plans.leaves(
            GivenVersion.read(spark, table).where(condition).queryExecution().optimizedPlan())
        .flatMap(
            leaf ->
                leaf instanceof DataSourceV2ScanRelation read
                        && read.scan() instanceof LanceScan scan
                        && read.relation().table() instanceof GivenVersion
                    ? Stream.of(scan.pruned())
                    : Stream.empty())
        .findFirst()
        .orElse(table.only(List.of()));
  }

  private List<Rewrite.Group> write(List<List<FragmentSize>> groups, LanceWriterFactory writers) {
    if (groups.isEmpty()) {
      return List.of();
    }
    StructType columns = table.columns();
    List<List<ReadTask>> reads =
        groups.stream()
            .map(group -> ReadTask.of(spark, table.only(group), columns, Map.of()))
            .toList();
    List<List<Integer>> ids =
        groups.stream().map(group -> group.stream().map(FragmentSize::id).toList()).toList();
    TableVersion version = table.version();
    boolean keepsIds = !table.hasAddressesAsIds();
    List<WrittenFragments> written =
        TaskNumbers.upTo(spark, groups.size())
            .map(
                group -> {
                  WrittenFragments copy = copy(reads.get(group), writers);
                  return copy != null && keepsIds
                      ? RowLineage.movedFrom(version, ids.get(group), copy)
                      : copy;
                })
            .collect();
    if (keepsIds) {
      written = ReserveFragments.numbered(table.table(), written);
    }
    List<WrittenFragments> copies = written;
    return IntStream.range(0, groups.size())
        .filter(i -> copies.get(i) != null)
        .mapToObj(i -> new Rewrite.Group(ids.get(i), copies.get(i)))
        .toList();
  }

  /** Null if the rows cannot share a file, so that their fragments stay as they are. */
  private static @Nullable WrittenFragments copy(List<ReadTask> reads, LanceWriterFactory writers)
      throws IOException {
    try (LanceDataWriter writer = writers.open()) {
      for (ReadTask read : reads) {
        try (PartitionReader<InternalRow> reader = read.open()) {
          while (reader.next()) {
            writer.write(reader.get());
          }
        }
      }
      return writer.finish();
    } catch (MisreadPages.Refusal | Dictionaries.Overflow e) {
      LoggerFactory.getLogger(Compaction.class)
          .warn("Some fragments are left as they are: {}", e.getMessage());
      return null;
    }
  }
}
