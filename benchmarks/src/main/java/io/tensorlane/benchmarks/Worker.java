package io.tensorlane.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * One contestant's JVM, with one task slot. It takes a command on each line of its input, and
 * answers each with a line that begins with {@link #ANSWER}.
 */
public final class Worker {
  static final String ANSWER = "answer ";

  /** Followed by a value of the option columnar, and by expressions to select, with semicolons. */
  static final String QUERY = "query ";

  private static final int FILES = 2;

  private final SparkSession spark;
  private final Storage storage;
  private final Workload workload;
  private final long rows;
  private final Path stored;
  private final Path scratch;
  private @Nullable Dataset<Row> source;

  private Worker(SparkSession spark, String format, Workload workload, long rows, Path folder) {
    this.spark = spark;
    this.storage = Storage.of(format);
    this.workload = workload;
    this.rows = rows;
    this.stored = folder.resolve("stored");
    this.scratch = folder.resolve("written");
  }

  /** Takes a format, a workload, a number of rows and a folder to write to. */
  public static void main(String[] args) throws IOException {
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[1]")
            .config("spark.ui.enabled", false)
            .config("spark.sql.parquet.columnarReaderBatchSize", 512)
            .getOrCreate()) {
      Worker worker =
          new Worker(
              spark, args[0], Workload.valueOf(args[1]), Long.parseLong(args[2]), Path.of(args[3]));
      BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String command = commands.readLine(); command != null; command = commands.readLine()) {
        System.out.println(ANSWER + worker.run(command));
      }
    }
  }

  private double run(String command) throws IOException {
    return switch (command) {
      case "store" -> store(source());
      case "store-one-file" -> store(GeneratedRows.load(spark, workload, rows, 1));
      case "store-streaming" -> store(GeneratedRows.load(spark, workload, rows, FILES));
      case "copy-to-lance" -> copySeconds();
      case "check" -> check();
      case "peak-native-bytes" -> peakNativeBytes();
      default ->
          command.startsWith(QUERY)
              ? querySeconds(command.substring(QUERY.length()).split(";", -1))
              : seconds(Operation.valueOf(command));
    };
  }

  /** The rows in memory, so that a write's source is cheap and the same for every contestant. */
  private Dataset<Row> source() {
    if (source == null) {
      source = GeneratedRows.load(spark, workload, rows, FILES).localCheckpoint();
    }
    return source;
  }

  /** Gives the size in bytes. */
  private long store(Dataset<Row> data) throws IOException {
    storage.write(data, stored);
    return FileUtil.getDU(stored.toFile());
  }

  /** Fails unless both reads give the rows that were written. Gives their number. */
  private long check() {
    Dataset<Row> expected =
        source != null ? source : GeneratedRows.load(spark, workload, rows, FILES);
    requireSame(expected, read());
    if (source != null) {
      requireSame(narrow(source), narrow(read()));
    }
    return rows;
  }

  private double seconds(Operation operation) throws IOException {
    if (operation != Operation.WRITE) {
      long start = System.nanoTime();
      drain(operation == Operation.READ ? read() : narrow(read()));
      return (System.nanoTime() - start) / 1e9;
    }
    long start = System.nanoTime();
    drain(source());
    long sourceRead = System.nanoTime();
    storage.write(source(), scratch);
    long written = System.nanoTime();
    FileUtil.fullyDelete(scratch.toFile());
    return ((written - sourceRead) - (sourceRead - start)) / 1e9;
  }

  private double copySeconds() {
    long start = System.nanoTime();
    read().write().format("lance").save(scratch.toString());
    long written = System.nanoTime();
    FileUtil.fullyDelete(scratch.toFile());
    return (written - start) / 1e9;
  }

  private double querySeconds(String[] parts) {
    long start = System.nanoTime();
    drain(
        spark
            .read()
            .format("lance")
            .option("columnar", parts[0])
            .load(stored.toString())
            .selectExpr(Arrays.copyOfRange(parts, 1, parts.length)));
    return (System.nanoTime() - start) / 1e9;
  }

  /**
   * The most that the process ever held besides its heap, which is touched whole at the start. NaN
   * off Linux.
   */
  private static double peakNativeBytes() {
    return ProcessMemory.peakBytes(ProcessHandle.current().pid())
        - (double) Runtime.getRuntime().totalMemory();
  }

  private Dataset<Row> read() {
    return storage.read(spark, workload.schema(), stored);
  }

  private Dataset<Row> narrow(Dataset<Row> data) {
    return data.selectExpr(workload.narrowColumns());
  }

  private static void drain(Dataset<Row> data) {
    data.write().format("noop").mode(SaveMode.Overwrite).save();
  }

  private static void requireSame(Dataset<Row> expected, Dataset<Row> actual) {
    if (!digest(expected).equals(digest(actual))) {
      throw new IllegalStateException(
          "The rows that were read differ from those that were written");
    }
  }

  /**
   * The count, and a sum of hashes of the rows in Spark's binary form, which ignores their order.
   */
  private static List<Long> digest(Dataset<Row> data) {
    StructType schema = data.schema();
    return data.queryExecution()
        .toRdd()
        .toJavaRDD()
        .mapPartitions(rows -> List.of(digest(rows, schema)).iterator())
        .reduce((one, other) -> List.of(one.get(0) + other.get(0), one.get(1) + other.get(1)));
  }

  private static List<Long> digest(Iterator<InternalRow> rows, StructType schema) {
    UnsafeProjection binary = UnsafeProjection.create(schema);
    long count = 0;
    long hashes = 0;
    for (; rows.hasNext(); count++) {
      hashes += binary.apply(rows.next()).hashCode();
    }
    return List.of(count, hashes);
  }
}
