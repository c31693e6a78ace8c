package io.tensorlane.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

  private enum Section {
    CONTEST,
    READERS,
    MEMORY,
    OPEN,
    SEARCH,
    CHANGES,
    CONVERT
  }

  @Option(names = "--jar", required = true, hidden = true)
  private String jar = "";

  @Option(names = "--jvm-options", required = true, hidden = true)
  private String jvmOptionsFile = "";

  @Option(names = "--launcher", hidden = true)
  private String launcher = "";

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
  private List<Workload> workloads =
      List.of(Workload.CLICKS, Workload.ADS, Workload.TOKENS, Workload.IMAGES);

  @Option(
      names = "--peer-conf",
      paramLabel = "KEY=VALUE",
      description = "A Spark setting for the peers. May be repeated.")
  private Map<String, String> peerSettings = new LinkedHashMap<>();

  @Option(
      names = "--formats",
      split = ",",
      paramLabel = "NAME",
      description = "Tensorlane's formats to measure, each with its baseline.")
  private List<Format> formats = List.of(Format.values());

  @Option(
      names = "--sections",
      split = ",",
      paramLabel = "NAME",
      description =
          "What to measure: the contest, Lance's two readers, memory, opening on HDFS, vector search, changes to a table, and on Spark 4 convert.")
  private List<Section> sections = List.of(Section.values());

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
    System.out.printf(
        "Spark %s, Java %s, %d cores. Median seconds, and in brackets as a multiple of Tensorlane's"
            + " in the same format, or in each.%n%n",
        org.apache.spark.package$.MODULE$.SPARK_VERSION(),
        Runtime.version(),
        Runtime.getRuntime().availableProcessors());
    if (sections.contains(Section.CONTEST)) {
      contest();
    }
    if (sections.contains(Section.READERS) && formats.contains(Format.LANCE)) {
      System.out.println(ReaderChoice.measure(this::start, Format.LANCE.ours(jar), heap, scale));
    }
    if (sections.contains(Section.MEMORY)) {
      MemoryUse memory = new MemoryUse(this::start, scale);
      if (formats.contains(Format.TFRECORD)) {
        for (Workload workload : workloads) {
          System.out.println(memory.ofLargeFile(Format.TFRECORD.ours(jar), workload));
        }
      }
      if (formats.contains(Format.LANCE)) {
        System.out.println(memory.ofLargeValues(Format.LANCE.ours(jar)));
      }
    }
    if (sections.contains(Section.OPEN) && formats.contains(Format.LANCE)) {
      StandaloneSection.run(OpenCost.class, jar, jvmOptions(heap), folder, scale);
    }
    if (sections.contains(Section.SEARCH) && formats.contains(Format.LANCE)) {
      StandaloneSection.run(SearchCost.class, jar, jvmOptions(heap), folder, scale);
    }
    if (sections.contains(Section.CHANGES) && formats.contains(Format.LANCE)) {
      StandaloneSection.run(ChangeCost.class, jar, jvmOptions(heap), folder, scale);
    }
    if (sections.contains(Section.CONVERT) && !launcher.isEmpty()) {
      System.out.println(
          new ConversionCost(this::start, launcher, rounds, scale)
              .measure(Format.TFRECORD.ours(jar), heap));
    }
    return 0;
  }

  private void contest() throws IOException {
    List<Contestant> ours = formats.stream().map(format -> format.ours(jar)).toList();
    List<Contestant> contestants =
        Stream.of(
                ours,
                peers,
                List.of(Contestant.PARQUET),
                formats.stream().map(Format::baseline).toList())
            .flatMap(List::stream)
            .toList();
    Results results = new Results(contestants, ours, workloads);
    for (Workload workload : workloads) {
      List<WorkerProcess> workers = new ArrayList<>();
      try {
        for (Contestant contestant : contestants) {
          System.err.printf("%s: storing and checking %s%n", workload, contestant.name());
          WorkerProcess worker = start(contestant, workload, workload.rows(scale), heap);
          workers.add(worker);
          results.addSize(contestant, workload, worker.ask("store"));
          worker.ask("check");
        }
        for (int round = 0; round <= rounds; round++) {
          System.err.printf("%s: round %d of %d%n", workload, round, rounds);
          playRound(
              workers, workload, round == 0 ? new Results(contestants, ours, workloads) : results);
        }
      } finally {
        for (WorkerProcess worker : workers) {
          worker.close();
        }
      }
    }
    Arrays.stream(Operation.values()).map(results::timeTable).forEach(System.out::println);
    System.out.println(results.sizeTable());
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

  private WorkerProcess start(Contestant contestant, Workload workload, long rows, String heapSize)
      throws IOException {
    List<String> options = new ArrayList<>(jvmOptions(heapSize));
    if (peers.contains(contestant)) {
      peerSettings.forEach((key, value) -> options.add("-D" + key + "=" + value));
    }
    return new WorkerProcess(contestant, workload, rows, folder, options);
  }

  private List<String> jvmOptions(String heapSize) {
    return List.of(
        "@" + jvmOptionsFile, "-XX:+AlwaysPreTouch", "-Xms" + heapSize, "-Xmx" + heapSize);
  }
}
