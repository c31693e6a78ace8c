package io.tensorlane.benchmarks;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.FragmentMetadata;
import org.lance.Transaction;
import org.lance.operation.Overwrite;

/**
 * A table at version 1,007, whose last versions have many fragments. These repeat a few data files,
 * so that it is quick to build.
 */
final class LongHistory {
  static final int LATEST = 1007;
  static final int LARGE_VERSIONS = 48;
  private static final int FILES = 64;

  private LongHistory() {}

  static void build(SparkSession spark, String path, int fragments) {
    spark
        .range(0, 100L * FILES, 1, 1)
        .selectExpr("id", "array_repeat(float(id), 32) AS embedding")
        .write()
        .format("lance")
        .option("vectorColumns", "embedding:32")
        .option("max_rows_per_file", 100)
        .save(path);
    try (Dataset table = Dataset.open().uri(path).build()) {
      List<FragmentMetadata> files = table.getFragments().stream().map(Fragment::metadata).toList();
      List<FragmentMetadata> many =
          IntStream.range(0, fragments)
              .mapToObj(id -> files.get(id % FILES))
              .map(
                  file ->
                      new FragmentMetadata(0, file.getFiles(), file.getPhysicalRows(), null, null))
              .toList();
      while (table.version() < LATEST - LARGE_VERSIONS - 1) {
        table.delete("false");
      }
      try (Transaction grow =
          new Transaction.Builder()
              .readVersion(table.version())
              .operation(Overwrite.builder().fragments(many).schema(table.getSchema()).build())
              .build()) {
        table.commitTransaction(grow).close();
      }
      table.checkoutLatest();
      while (table.version() < LATEST) {
        table.delete("false");
      }
    }
  }
}
