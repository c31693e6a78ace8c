package io.tensorlane.benchmarks;

import io.tensorlane.connector.interop.SessionHooks;
import io.tensorlane.connector.scan.DirectScanStrategy;
import io.tensorlane.connector.scan.UnsafeRowScan;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * The floor for reads: it hands Spark rows that are already built, so all its time is Spark's. It
 * is planned as Tensorlane's scans are, without Spark's copy of each row.
 */
public final class BuiltRows extends PlainSource {
  /** These rows repeat, so that they are near the processor, as a row just decoded would be. */
  private static final int DISTINCT_ROWS = 256;

  private record Selection(Workload workload, StructType columns) {}

  /** The first read builds them, and the contest drops its time. */
  private static final Map<Selection, InternalRow[]> BUILT = new ConcurrentHashMap<>();

  public BuiltRows() {}

  static Dataset<Row> load(SparkSession spark, Workload workload, long rows, int partitions) {
    SessionHooks.addStrategy(new DirectScanStrategy());
    return GeneratedRows.load(BuiltRows.class, spark, workload, rows, partitions);
  }

  @Override
  List<String> parts(CaseInsensitiveStringMap options) {
    return new GeneratedRows().parts(options);
  }

  @Override
  ScanBuilder scan(StructType columns, List<String> parts) {
    return new DirectScan(columns, parts);
  }

  @Override
  PartitionReaderFactory readers(StructType columns) {
    return partition -> reader(((Part) partition).name().split(" ", 3), columns);
  }

  private static PartitionReader<InternalRow> reader(String[] part, StructType columns) {
    InternalRow[] rows =
        BUILT.computeIfAbsent(new Selection(Workload.valueOf(part[0]), columns), BuiltRows::build);
    long count = Long.parseLong(part[2]) - Long.parseLong(part[1]);
    return new PartitionReader<>() {
      private long given;

      @Override
      public boolean next() {
        return given++ < count;
      }

      @Override
      public InternalRow get() {
        return rows[(int) (given % DISTINCT_ROWS)];
      }

      @Override
      public void close() {}
    };
  }

  private static InternalRow[] build(Selection selection) {
    StructType all = selection.workload().schema();
    UnsafeProjection binary = UnsafeProjection.create(selection.columns());
    return selection
        .workload()
        .generate(0, DISTINCT_ROWS)
        .map(
            row ->
                new GenericInternalRow(
                    Arrays.stream(selection.columns().fields())
                        .map(field -> row.get(all.fieldIndex(field.name()), field.dataType()))
                        .toArray()))
        .map(row -> binary.apply(row).copy())
        .toArray(InternalRow[]::new);
  }

  private final class DirectScan extends PlainScan implements UnsafeRowScan {
    DirectScan(StructType columns, List<String> parts) {
      super(columns, parts);
    }

    @Override
    public boolean givesUnsafeRows() {
      return true;
    }
  }
}
