package io.tensorlane.connector.lance.upkeep;

import io.tensorlane.connector.interop.TaskNumbers;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.read.FragmentTask;
import io.tensorlane.connector.lance.sdk.FragmentSize;
import io.tensorlane.connector.lance.sdk.RewriteCommit;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.sdk.WrittenFragments;
import io.tensorlane.connector.lance.write.LanceWriterFactory;
import io.tensorlane.connector.options.Options;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.arrow.SparkSchemas;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.write.DataWriter;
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

  record Outcome(long removed, long added, long rows) {}

  Outcome run() {
    StructType columns = SparkSchemas.of(table.schema().getFields());
    LanceWriterFactory writers =
        LanceWriterFactory.forRewrite(
            table.version(),
            columns,
            targetRows
                .map(rows -> Map.of(LanceOptions.MAX_ROWS_PER_FILE.get(0), rows.toString()))
                .orElse(Map.of()));
    List<List<FragmentSize>> groups =
        groups(writers.files().maxRows(), Math.min(MAX_GROUP_BYTES, writers.files().maxBytes()));
    if (groups.isEmpty()) {
      return new Outcome(0, 0, 0);
    }
    List<List<FragmentTask>> reads =
        groups.stream()
            .map(group -> FragmentTask.of(spark, table.only(group), columns, new Options(Map.of())))
            .toList();
    List<WrittenFragments> written =
        TaskNumbers.upTo(spark, groups.size())
            .map(group -> copy(reads.get(group), writers))
            .collect();
    List<RewriteCommit.Group> committed =
        RewriteCommit.run(
            table.version(),
            writers.files(),
            IntStream.range(0, groups.size())
                .filter(i -> written.get(i) != null)
                .mapToObj(
                    i ->
                        new RewriteCommit.Group(
                            groups.get(i).stream().map(FragmentSize::id).toList(), written.get(i)))
                .toList());
    return new Outcome(
        committed.stream().mapToLong(group -> group.replaced().size()).sum(),
        committed.stream().mapToLong(group -> group.written().fragmentCount()).sum(),
        committed.stream().mapToLong(group -> group.written().rows()).sum());
  }

  /**
   * A fragment of more than half the size is left alone, so that no row is rewritten time and
   * again.
   */
  private List<List<FragmentSize>> groups(long maxRows, long maxBytes) {
    List<List<FragmentSize>> groups = new ArrayList<>();
    long rows = 0;
    long bytes = 0;
    for (FragmentSize fragment : table.fragments().orElse(List.of())) {
      if (fragment.liveRows() > 0
          && (isSparse(fragment)
              || (fragment.liveRows() <= maxRows / 2 && fragment.bytes() <= maxBytes / 2))) {
        if (groups.isEmpty()
            || rows + fragment.liveRows() > maxRows
            || bytes + fragment.bytes() > maxBytes) {
          groups.add(new ArrayList<>());
          rows = 0;
          bytes = 0;
        }
        groups.get(groups.size() - 1).add(fragment);
        rows += fragment.liveRows();
        bytes += fragment.bytes();
      }
    }
    groups.removeIf(group -> group.size() == 1 && !isSparse(group.get(0)));
    return groups;
  }

  private boolean isSparse(FragmentSize fragment) {
    return (double) (fragment.physicalRows() - fragment.liveRows())
        > deletionThreshold * (double) fragment.physicalRows();
  }

  /** Null if the rows cannot share a file, so that their fragments stay as they are. */
  private static @Nullable WrittenFragments copy(
      List<FragmentTask> reads, LanceWriterFactory writers) throws IOException {
    try (DataWriter<InternalRow> writer = writers.open()) {
      for (FragmentTask read : reads) {
        try (PartitionReader<InternalRow> reader = read.open()) {
          while (reader.next()) {
            writer.write(reader.get());
          }
        }
      }
      return (WrittenFragments) writer.commit();
    } catch (UnfitDataException e) {
      if (!WrittenFragments.wouldBeMisread(e)) {
        throw e;
      }
      LoggerFactory.getLogger(Compaction.class)
          .warn("Some fragments are left as they are: {}", e.getMessage());
      return null;
    }
  }
}
