package io.tensorlane.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the contestants in turns, each in a JVM of its own, and prints the medians. */
@Command(
    name = "benchmarks/run [--spark3]",
    showDefaultValues = true,
    description = "Measures Tensorlane beside its baselines and any peers.")
public final class Benchmark implements Callable<Integer> {
  /** A turn repeats a quick operation for about this long, because short times swing the most. */
  private static final double TURN_SECONDS = 1.5;

  private static final int MAX_REPEATS = 10;
  private static final double LARGE_FILE_BYTES = 2.05 * (1L << 30);

  @Option(names = "--jar", required = true, hidden = true)
  private String jar = "";

  @Option(names = "--jvm-options", required = true, hidden = true)
  private String jvmOptionsFile = "";

  @Option(
      names = "--peer",
      paramLabel = "NAME=FORMAT:JAR[,JAR...]",
      description = "Another connector. May be repeated.")
  private List<Contestant> peers = new ArrayList<>();

  @Option(
      names = "--workloads",
      split = ",",
      paramLabel = "NAME",
      description = "The workloads to run.")
  private List<Workload> workloads = List.of(Workload.values());

  @Option(names = "--rounds", description = "The rounds that count, after one that does not.")
  private int rounds = 3;

  @Option(names = "--scale", description = "A factor on every size.")
  private double scale = 1;

  @Option(names = "--heap", description = "Each contestant's heap.")
  private String heap = "3g";

  @Option(names = "--folder", description = "Where to put the data, which is removed afterwards.")
  private Path folder = Path.of(System.getProperty("java.io.tmpdir"));

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private Benchmark() {}

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Benchmark())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .registerConverter(Contestant.class, Contestant::parsePeer)
            .execute(args));
  }

  @Override
  public Integer call() throws IOException {
    Contestant tensorlane = new Contestant("Tensorlane", "tfrecord", List.of(jar));
    List<Contestant> contestants =
        Stream.of(List.of(tensorlane), peers, Contestant.baselines())
            .flatMap(List::stream)
            .toList();
    Results results = new Results(contestants, workloads);
    List<String> memoryLines = new ArrayList<>();
    for (Workload workload : workloads) {
      double bytes = measure(contestants, workload, results);
      memoryLines.add(readLargeFile(tensorlane, workload, bytes / workload.rows(scale)));
    }
    System.out.printf(
        "Spark %s, Java %s, %d cores. Median seconds, and in brackets as a multiple of"
            + " Tensorlane's.%n%n",
        org.apache.spark.package$.MODULE$.SPARK_VERSION(),
        Runtime.version(),
        Runtime.getRuntime().availableProcessors());
    Arrays.stream(Operation.values()).map(results::timeTable).forEach(System.out::println);
    System.out.println(results.sizeTable());
    memoryLines.forEach(System.out::println);
    return 0;
  }

  /** Gives the size of the first contestant's files. */
  private double measure(List<Contestant> contestants, Workload workload, Results results)
      throws IOException {
    List<WorkerProcess> workers = new ArrayList<>();
    List<Double> sizes = new ArrayList<>();
    try {
      for (Contestant contestant : contestants) {
        System.err.printf("%s: storing and checking %s%n", workload, contestant.name());
        WorkerProcess worker = start(contestant, workload, workload.rows(scale), heap);
        workers.add(worker);
        sizes.add(worker.ask("store"));
        results.addSize(contestant, workload, sizes.get(sizes.size() - 1));
        worker.ask("check");
      }
      for (int round = 0; round <= rounds; round++) {
        System.err.printf("%s: round %d of %d%n", workload, round, rounds);
        playRound(workers, workload, round == 0 ? new Results(contestants, workloads) : results);
      }
      return sizes.get(0);
    } finally {
      for (WorkerProcess worker : workers) {
        worker.close();
      }
    }
  }

  private static void playRound(List<WorkerProcess> workers, Workload workload, Results results)
      throws IOException {
    for (Operation operation : Operation.values()) {
      for (WorkerProcess worker : workers) {
        double spent = 0;
        for (int repeat = 0; repeat < MAX_REPEATS && spent < TURN_SECONDS; repeat++) {
          double seconds = worker.ask(operation.name());
          results.addTime(operation, worker.contestant(), workload, seconds);
          spent += seconds;
        }
      }
    }
  }

  private String readLargeFile(Contestant contestant, Workload workload, double bytesPerRow)
      throws IOException {
    System.err.printf("%s: one large file with a small heap%n", workload);
    long rows = Math.round(LARGE_FILE_BYTES * Math.min(1, scale) / bytesPerRow);
    try (WorkerProcess worker = start(contestant, workload, rows, "512m")) {
      double bytes = worker.ask("store-one-file");
      worker.ask("check");
      return String.format(
          Locale.ROOT,
          "With a 512 MB heap, one %s file of %.2f GB was written, checked, and read in %.2f s.",
          workload,
          bytes / 1e9,
          worker.ask(Operation.READ.name()));
    }
  }

  private WorkerProcess start(Contestant contestant, Workload workload, long rows, String heapSize)
      throws IOException {
    return new WorkerProcess(
        contestant,
        workload,
        rows,
        folder,
        List.of("@" + jvmOptionsFile, "-XX:+AlwaysPreTouch", "-Xms" + heapSize, "-Xmx" + heapSize));
  }
}
