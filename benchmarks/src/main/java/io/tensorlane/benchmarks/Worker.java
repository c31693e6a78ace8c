package io.tensorlane.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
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

  private final String format;
  private final Workload workload;
  private final Path stored;
  private final Path scratch;
  private SparkSession spark = StandaloneSection.spark(1);
  private Storage storage;
  private long rows;
  private @Nullable Dataset<Row> source;

  private Worker(String format, Workload workload, long rows, Path folder) {
    this.format = format;
    this.storage = Storage.of(format, Map.of());
    this.workload = workload;
    this.rows = rows;
    this.stored = folder.resolve("stored");
    this.scratch = folder.resolve("written");
  }

  /** Takes a format, a workload, a number of rows and a folder to write to. */
  public static void main(String[] args) throws IOException {
    Worker worker =
        new Worker(args[0], Workload.valueOf(args[1]), Long.parseLong(args[2]), Path.of(args[3]));
    try {
      BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String command = commands.readLine(); command != null; command = commands.readLine()) {
        System.out.println(ANSWER + worker.run(command));
      }
    } finally {
      worker.spark.stop();
    }
  }

  private double run(String command) throws IOException {
    return switch (command) {
      case "store" -> store(source());
      case "store-one-file" -> store(GeneratedRows.load(spark, workload, rows, 1));
      case "store-streaming" -> store(GeneratedRows.load(spark, workload, rows, FILES));
      case "copy" -> copySeconds(storage);
      case "copy-to-lance" -> copySeconds(Storage.of("lance", Map.of()));
      case "use-gzip" -> {
        storage = Storage.of(format, Map.of("codec", GzipCodec.class.getName()));
        yield 0;
      }
      case "use-tenfold-rows" -> {
        rows *= 10;
        yield rows;
      }
      case "use-two-slots" -> {
        spark.stop();
        spark = StandaloneSection.spark(2);
        source = null;
        yield 0;
      }
      case "check" -> check();
      case "check-narrow" -> {
        requireSame(narrow(source()), narrow(read()));
        yield rows;
      }
      case "check-count" -> {
        require(RowDigest.of(read()).count() == rows, "rows");
        yield rows;
      }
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
    FileUtil.fullyDelete(stored.toFile());
    storage.write(data, stored);
    // As if another tool had written it, so that every contestant has to infer the schema.
    try (DirectoryStream<Path> schemas = Files.newDirectoryStream(stored, ".tensorlane-schema*")) {
      for (Path schema : schemas) {
        Files.delete(schema);
      }
    }
    return FileUtil.getDU(stored.toFile());
  }

  /** Fails unless the reads give the rows that were written. Gives their number. */
  private long check() {
    Dataset<Row> expected =
        source != null ? source : GeneratedRows.load(spark, workload, rows, FILES);
    requireSame(expected, read());
    if (source != null) {
      requireSame(narrow(source), narrow(read()));
      requireSame(filtered(source), filtered(read()));
    }
    return rows;
  }

  private double seconds(Operation operation) throws IOException {
    long start = System.nanoTime();
    switch (operation) {
      case READ -> drain(read());
      case NARROW -> drain(narrow(read()));
      case FILTERED -> drain(filtered(read()));
      case BARE -> require(BareRead.of(Format.named(format), stored) == rows, "rows");
      case INFER ->
          require(
              spark.read().format(format).load(stored.toString()).schema().size()
                  == workload.schema().size(),
              "columns");
      case WRITE -> {
        drain(source());
        double sourceSeconds = secondsSince(start);
        return writeSeconds(storage, source()) - sourceSeconds;
      }
    }
    return secondsSince(start);
  }

  private double copySeconds(Storage target) throws IOException {
    return writeSeconds(target, read());
  }

  private double writeSeconds(Storage target, Dataset<Row> data) throws IOException {
    long start = System.nanoTime();
    target.write(data, scratch);
    double seconds = secondsSince(start);
    FileUtil.fullyDelete(scratch.toFile());
    return seconds;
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
    return secondsSince(start);
  }

  private static double secondsSince(long start) {
    return (System.nanoTime() - start) / 1e9;
  }

  /**
   * The most that the process ever held besides its heap, which is touched whole at the start. NaN
   * off Linux.
   */
  private static double peakNativeBytes() {
    return ProcessStatus.peakBytes(ProcessHandle.current().pid())
        - (double) Runtime.getRuntime().totalMemory();
  }

  private Dataset<Row> read() {
    return format.equals(BuiltRows.class.getName())
        ? BuiltRows.load(spark, workload, rows, FILES)
        : storage.read(spark, workload.schema(), stored);
  }

  private Dataset<Row> narrow(Dataset<Row> data) {
    return data.selectExpr(workload.narrowColumns());
  }

  private Dataset<Row> filtered(Dataset<Row> data) {
    return data.where(workload.rareCondition());
  }

  private static void drain(Dataset<Row> data) {
    data.write().format("noop").mode(SaveMode.Overwrite).save();
  }

  private static void requireSame(Dataset<Row> expected, Dataset<Row> actual) {
    require(RowDigest.of(expected).equals(RowDigest.of(actual)), "rows");
  }

  private static void require(boolean same, String things) {
    if (!same) {
      throw new IllegalStateException(
          "The " + things + " that were read differ from those that were written");
    }
  }
}
