package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RandomSchemaTest extends LanceTestBase {
  static LongStream seeds() {
    long first = Long.getLong("tensorlane.firstSeed", 0);
    return LongStream.range(first, first + Long.getLong("tensorlane.seeds", 24));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void roundTripsThroughBothReaders(long seed) {
    RandomData data = new RandomData(seed);
    Dataset<Row> rows = data.rows(spark, data.struct(3, 5), data.pick(List.of(1, 130, 330)));
    System.err.println("SEED " + seed + " " + rows.schema().catalogString());
    writer(rows)
        .option("batch_size", data.pick(List.of(7, 64, 1000)))
        .option("max_rows_per_file", data.pick(List.of(50, 1000)))
        .option("file_format_version", data.pick(List.of("2.1", "2.1", "2.2")))
        .save(path());

    assertThat(load().schema()).isEqualTo(rows.schema());
    for (boolean columnar : List.of(true, false)) {
      spark.conf().set("spark.sql.files.maxPartitionBytes", data.pick(List.of(20_000, 1 << 27)));
      Dataset<Row> table =
          reader()
              .option("columnar", columnar)
              .option("batch_size", data.pick(List.of(3, 33, 1000)))
              .load(path());
      assertSameRows(table, rows);
      // Lance fetches the other columns of these rows in another way than it scans.
      assertSameRows(
          table.where("id IN (0, 5, 6, 41, 77, 128) OR id > 300"),
          rows.where("id IN (0, 5, 6, 41, 77, 128) OR id > 300"));
      assertSameRows(
          table.orderBy(table.col("id").desc()).limit(50),
          rows.orderBy(rows.col("id").desc()).limit(50));
    }
  }
}
