package io.tensorlane.benchmarks;

import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A workload's rows as a DataFrame, made as they are read. */
public final class GeneratedRows extends PlainSource {
  public GeneratedRows() {}

  static Dataset<Row> load(SparkSession spark, Workload workload, long rows, int partitions) {
    return load(GeneratedRows.class, spark, workload, rows, partitions);
  }

  /** For a source that has the same {@link #parts}. */
  static Dataset<Row> load(
      Class<? extends PlainSource> source,
      SparkSession spark,
      Workload workload,
      long rows,
      int partitions) {
    return spark
        .read()
        .format(source.getName())
        .schema(workload.schema())
        .option("workload", workload.name())
        .option("rows", rows)
        .option("partitions", partitions)
        .load();
  }

  @Override
  List<String> parts(CaseInsensitiveStringMap options) {
    long rows = options.getLong("rows", 0);
    int partitions = options.getInt("partitions", 1);
    return IntStream.range(0, partitions)
        .mapToObj(
            i ->
                options.get("workload")
                    + " "
                    + rows * i / partitions
                    + " "
                    + rows * (i + 1) / partitions)
        .toList();
  }

  @Override
  PartitionReaderFactory readers(StructType columns) {
    return partition -> reader(((Part) partition).name().split(" ", 3), columns);
  }

  private static PartitionReader<InternalRow> reader(String[] part, StructType columns) {
    Workload workload = Workload.valueOf(part[0]);
    if (!columns.equals(workload.schema())) {
      throw new UnsupportedOperationException("Generated rows have all their columns");
    }
    Iterator<InternalRow> rows =
        workload.generate(Long.parseLong(part[1]), Long.parseLong(part[2])).iterator();
    return new PartitionReader<>() {
      @Override
      public boolean next() {
        return rows.hasNext();
      }

      @Override
      public InternalRow get() {
        return rows.next();
      }

      @Override
      public void close() {}
    };
  }
}
