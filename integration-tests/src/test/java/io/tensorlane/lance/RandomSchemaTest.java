package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class RandomSchemaTest extends LanceTestBase {
  @Test
  void roundTripsThroughBothReaders() {
    long first = Long.getLong("tensorlane.firstSeed", 0);
    long seeds = Long.getLong("tensorlane.seeds", 30);

    for (long seed = first; seed < first + seeds; seed++) {
      try {
        // With so many tasks, any fragment is read as a very large one is.
        SparkEnv.get().conf().set("spark.executor.cores", seed % 3 == 0 ? "1000000000" : "1");
        roundTrips(seed);
      } catch (AssertionError e) {
        throw new AssertionError("Seed " + seed, e);
      } finally {
        SparkEnv.get().conf().remove("spark.executor.cores");
      }
    }
  }

  private void roundTrips(long seed) {
    RandomData data = new RandomData(seed);
    Dataset<Row> rows = data.rows(spark, data.struct(3, 5), data.pick(List.of(1, 130, 330)));
    DataFrameWriter<Row> writer =
        writer(rows)
            .mode(SaveMode.Overwrite)
            .option("overwriteSchema", true)
            .option("batch_size", data.pick(List.of(7, 64, 1000)))
            .option("max_rows_per_file", data.pick(List.of(50, 1000)))
            // A small one also makes Lance write each page early.
            .option("max_bytes_per_file", data.pick(List.of("90g", "12k")))
            .option("file_format_version", data.pick(List.of("2.1", "2.1", "2.2")));
    writer.save(path());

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
