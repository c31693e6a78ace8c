package io.tensorlane.benchmarks;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;

/**
 * Shows what the process holds as one session runs query after query, failures and early ends among
 * them.
 */
public final class LongSession {
  private static final int QUERIES_A_ROW = 500;
  private static final int TABLE_ROWS = 3;
  private static final int ROWS = 5000;

  private final SparkSession spark;

  private LongSession(SparkSession spark) {
    this.spark = spark;
  }

  /** Takes a folder and the scale. */
  public static void main(String[] args) throws Exception {
    // Spark's own record of past queries would otherwise fill for a thousand of them.
    for (String kept :
        List.of("sql.ui.retainedExecutions", "ui.retainedJobs", "ui.retainedStages")) {
      System.setProperty("spark." + kept, "10");
    }
    try (MiniDFSCluster hdfs = SlowHdfs.start(Path.of(args[0], "hdfs"));
        SparkSession spark = StandaloneSection.spark(2)) {
      // Some queries fail on purpose.
      spark.sparkContext().setLogLevel("OFF");
      new LongSession(spark)
          .run(
              List.of(args[0] + "/data", hdfs.getURI() + "/data"),
              Math.round(QUERIES_A_ROW * Double.parseDouble(args[1])));
    }
  }

  private void run(List<String> folders, long queriesARow) throws Exception {
    List<Runnable> queries = new ArrayList<>();
    for (String folder : folders) {
      for (Format format : Format.values()) {
        queries.addAll(queriesOf(format.toString(), folder + "/" + format));
      }
    }
    System.out.println(
        "| Queries | Heap, MB | Classes and compiled code, MB | Other memory, MB | Threads | Open files |");
    System.out.println("| --- | --- | --- | --- | --- | --- |");
    for (int done = 1; done <= TABLE_ROWS * queriesARow; done++) {
      queries.get((done - 1) % queries.size()).run();
      if (done % queriesARow == 0) {
        printHoldings(done);
      }
    }
  }

  /** The first overwrites the data, so that the others never meet a version twice. */
  private List<Runnable> queriesOf(String format, String path) {
    Supplier<Dataset<Row>> stored = () -> spark.read().format(format).load(path);
    return List.of(
        () ->
            spark
                .range(0, ROWS, 1, 2)
                .selectExpr("id", "md5(string(id)) AS text", "sequence(id, id + 50) AS list")
                .write()
                .format(format)
                .mode(SaveMode.Overwrite)
                .save(path),
        () -> stored.get().write().format("noop").mode(SaveMode.Overwrite).save(),
        () -> stored.get().where("id < 50").select("id", "text").collectAsList(),
        () -> stored.get().where("hash(id) > 0").first(),
        () -> expectFailure(stored.get().where("assert_true(id < 100) IS NULL")));
  }

  private static void expectFailure(Dataset<Row> query) {
    try {
      query.collectAsList();
    } catch (Exception expected) {
      return;
    }
    throw new IllegalStateException("The query should have failed");
  }

  private static void printHoldings(int queries) throws InterruptedException {
    // Spark's cleaner frees what the first collection finds, and idle pools let their threads go.
    System.gc();
    Thread.sleep(2000);
    System.gc();
    long pid = ProcessHandle.current().pid();
    MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
    double code = (double) memory.getNonHeapMemoryUsage().getCommitted();
    System.out.printf(
        Locale.ROOT,
        "| %d | %.0f | %.0f | %.0f | %.0f | %d |%n",
        queries,
        memory.getHeapMemoryUsage().getUsed() / 1e6,
        code / 1e6,
        (ProcessStatus.residentBytes(pid) - (double) Runtime.getRuntime().totalMemory() - code)
            / 1e6,
        ProcessStatus.threads(pid),
        ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
            .getOpenFileDescriptorCount());
  }
}
