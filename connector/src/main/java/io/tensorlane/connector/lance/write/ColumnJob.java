package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.read.ReadTask;
import io.tensorlane.connector.lance.read.RowMetadata;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.snapshot.Snapshot;
import io.tensorlane.lance.write.WrittenFragments;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/** What a job has written that gives fragments one more file each. */
public record ColumnJob(Map<Integer, WrittenFragments> files, long matchedRows) {
  /**
   * The rows end in their address.
   *
   * @param stored reads the values of the other rows. Null if those get nulls.
   */
  public static ColumnJob run(
      Snapshot table, Dataset<Row> rows, LanceWriterFactory writers, @Nullable ReadTask stored) {
    Column address = functions.col(RowMetadata._rowaddr.name());
    JavaRDD<InternalRow> sorted =
        rows.repartition(functions.shiftright(address, Integer.SIZE))
            .sortWithinPartitions(address)
            .queryExecution()
            .toRdd()
            .toJavaRDD();
    Map<Integer, Long> sizes =
        table.fragments().orElse(List.of()).stream()
            .collect(Collectors.toMap(FragmentSize::id, FragmentSize::physicalRows));
    List<ColumnFiles.Written> first =
        sorted.mapPartitions(new ColumnFiles(writers, sizes, stored, Set.of())).collect();
    Map<Integer, WrittenFragments> files = new HashMap<>();
    for (ColumnFiles.Written written : first) {
      // The writer starts a new file when a list's values stop suiting the layout that it chose, or
      // a dictionary its keys.
      if (written.file.fragmentCount() == 1) {
        files.put(written.fragment, written.file);
      } else {
        written.file.discard(table.table());
      }
    }
    if (files.size() < first.size()) {
      sorted
          .mapPartitions(
              new ColumnFiles(writers.forOneFile(), sizes, stored, Set.copyOf(files.keySet())))
          .collect()
          .forEach(written -> files.put(written.fragment, written.file));
    }
    if (files.values().stream().anyMatch(file -> file.fragmentCount() != 1)) {
      files.values().forEach(file -> file.discard(table.table()));
      throw new UsageException(
          "These columns do not fit one file for each fragment. Write a dictionary column by itself, or use UPDATE.");
    }
    return new ColumnJob(files, first.stream().mapToLong(written -> written.matchedRows).sum());
  }
}
