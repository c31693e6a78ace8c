package io.tensorlane.connector.lance.maintenance;

import io.tensorlane.connector.interop.TaskNumbers;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.read.ReadTask;
import io.tensorlane.connector.lance.write.LanceDataWriter;
import io.tensorlane.connector.lance.write.LanceWriterFactory;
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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Rewrites small fragments, and those with many deleted rows, in one task for each group. It uses
 * the connector's reader and writer, since the SDK's compaction lacks their guards against its
 * encoder's faults.
 */
record Compaction(
    SparkSession spark, Snapshot table, Optional<Integer> targetRows, double deletionThreshold) {
  /** Keeps a task short, whatever the rows' size. */
  private static final long MAX_GROUP_BYTES = 1L << 30;

  /** Gives the groups that it has rewritten. */
  List<Rewrite.Group> run() {
    StructType columns = table.columns();
    LanceWriterFactory writers =
        LanceWriterFactory.forRewrite(
            table.version(),
            columns,
            targetRows
                .map(rows -> Map.of(LanceOptions.MAX_ROWS_PER_FILE.key(), rows.toString()))
                .orElse(Map.of()));
    CompactionPlanner planner =
        new CompactionPlanner(
            writers.files().maxRows(),
            Math.min(MAX_GROUP_BYTES, writers.files().maxBytes()),
            deletionThreshold);
    List<List<FragmentSize>> groups =
        CompactionPlanner.mergeable(table).stream()
            .flatMap(fragments -> planner.groups(fragments).stream())
            .toList();
    if (groups.isEmpty()) {
      return List.of();
    }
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
    Rewrite rewrite =
        new Rewrite(
            table.version(),
            writers.files(),
            IntStream.range(0, groups.size())
                .filter(i -> copies.get(i) != null)
                .mapToObj(i -> new Rewrite.Group(ids.get(i), copies.get(i)))
                .toList());
    table.table().commit(rewrite);
    return rewrite.committed();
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
