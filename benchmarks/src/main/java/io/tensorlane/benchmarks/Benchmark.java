package io.tensorlane.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The benchmark's command line. */
@Command(
    name = "benchmarks/run [--spark3]",
    showDefaultValues = true,
    description = "Measures Tensorlane beside its baselines and any peers.")
public final class Benchmark implements Callable<Integer> {
  /** Compressing is so slow that a part of the rows must do. */
  private static final double GZIP_SHARE = 0.2;

  private enum Section {
    CONTEST,
    GZIP,
    SELECTIVE,
    GROWTH,
    SCALE,
    SESSION,
    READERS,
    MEMORY,
    OPEN,
    SEARCH,
    INDEXES,
    BLOBS,
    CHANGES,
    LOADERS,
    CONVERT,
    TFDS
  }

  @Option(names = "--jar", required = true, hidden = true)
  private String jar = "";

  @Option(names = "--jvm-options", required = true, hidden = true)
  private String jvmOptionsFile = "";

  @Option(names = "--launcher", hidden = true)
  private String launcher = "";

  @Option(names = "--loaders", required = true, hidden = true)
  private String loadersScript = "";

  @Option(
      names = "--python",
      paramLabel = "PATH",
      description = "A Python with TensorFlow and pylance, for the loaders.")
  private @Nullable String python;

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
          "What to measure: the contest, the same with gzip, selective reads, ten times the columns, files and versions, ten times the rows and two cores, a long session, Lance's two readers, memory, opening on HDFS, vector search, building indexes, large blobs, changes to a table, the loaders if --python is given, and on Spark 4 convert.")
  private List<Section> sections = List.of(Section.values());

  @Option(
      names = "--operations",
      split = ",",
      paramLabel = "NAME",
      description = "What the contest times.")
  private List<Operation> operations = List.of(Operation.values());

  @Option(
      names = "--skip-baselines",
      description = "Leave out Parquet, the protobuf classes, the Lance SDK and the floor.")
  private boolean skipBaselines;

  @Option(
      names = "--skip-quadratic",
      description =
          "On Scala 2.13, let the peer named spark-tfrecord read only the ids of tokens. Its lists take minutes.")
  private boolean skipQuadratic;

  @Option(
      names = "--chart",
      paramLabel = "FILE",
      description = "Draw the contest's full read and write against the peers, as SVG.")
  private @Nullable Path chart;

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
    if (chart != null
        && (!sections.contains(Section.CONTEST)
            || peers.isEmpty()
            || !operations.containsAll(Chart.OPERATIONS))) {
      System.err.println(
          "--chart needs the section contest, a peer, and the operations read and write.");
      return CommandLine.ExitCode.USAGE;
    }
    System.out.printf(
        "Spark %s, Java %s, %d cores. Median seconds, and in brackets as a multiple of Tensorlane's"
            + " in the same format, or in each.%n%n",
        org.apache.spark.package$.MODULE$.SPARK_VERSION(),
        Runtime.version(),
        Runtime.getRuntime().availableProcessors());
    List<Contestant> ours = formats.stream().map(format -> format.ours(jar)).toList();
    if (sections.contains(Section.CONTEST)) {
      contest(ours);
    }
    if (sections.contains(Section.GZIP) && formats.contains(Format.TFRECORD)) {
      List<Operation> timed = List.of(Operation.READ, Operation.BARE, Operation.WRITE);
      Results results =
          new Contest(
                  this::start,
                  List.of(Format.TFRECORD.ours(jar)),
                  peers.stream()
                      .filter(peer -> Format.TFRECORD.isProvidedBy(peer.format()))
                      .toList(),
                  timed,
                  /* gzip= */ true,
                  skipQuadratic)
              .run(workloads, rounds, scale * GZIP_SHARE, heap);
      System.out.println("With gzip:\n\n" + results.tables(timed, workloads));
    }
    if (sections.contains(Section.SELECTIVE) && formats.contains(Format.LANCE)) {
      StandaloneSection.run(SelectiveReads.class, jar, jvmOptions(heap), folder, scale);
    }
    if (sections.contains(Section.GROWTH)) {
      StandaloneSection.run(Growth.class, jar, jvmOptions(heap), folder, scale);
    }
    if (sections.contains(Section.SCALE)) {
      System.out.println(new Scaling(this::start, rounds, scale).measure(ours, workloads));
    }
    if (sections.contains(Section.SESSION)) {
      StandaloneSection.run(LongSession.class, jar, jvmOptions(Scaling.HEAP), folder, scale);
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
      for (Format format : formats) {
        for (Workload workload : workloads) {
          System.out.println(memory.ofManyTasks(format.ours(jar), workload));
        }
      }
    }
    if (sections.contains(Section.OPEN) && formats.contains(Format.LANCE)) {
      StandaloneSection.run(OpenCost.class, jar, jvmOptions(heap), folder, scale);
    }
    if (sections.contains(Section.SEARCH) && formats.contains(Format.LANCE)) {
      StandaloneSection.run(SearchCost.class, jar, jvmOptions(heap), folder, scale);
    }
    if (sections.contains(Section.INDEXES) && formats.contains(Format.LANCE)) {
      StandaloneSection.run(IndexCost.class, jar, jvmOptions(heap), folder, scale);
    }
    if (sections.contains(Section.BLOBS) && formats.contains(Format.LANCE)) {
      StandaloneSection.run(LargeBlobs.class, jar, jvmOptions("1g"), folder, scale);
    }
    if (sections.contains(Section.CHANGES) && formats.contains(Format.LANCE)) {
      StandaloneSection.run(ChangeCost.class, jar, jvmOptions(heap), folder, scale);
    }
    if (sections.contains(Section.LOADERS) && python != null) {
      List<String> options = new ArrayList<>(jvmOptions(heap));
      options.add("-D" + LoaderCost.PYTHON + "=" + python);
      options.add("-D" + LoaderCost.SCRIPT + "=" + loadersScript);
      StandaloneSection.run(LoaderCost.class, jar, options, folder, scale);
    }
    if (sections.contains(Section.CONVERT) && !launcher.isEmpty()) {
      System.out.println(
          new ConversionCost(this::start, launcher, rounds, scale)
              .measure(Format.TFRECORD.ours(jar), heap));
    }
    if (sections.contains(Section.TFDS) && !launcher.isEmpty()) {
      System.out.println(new ConversionCost(this::start, launcher, rounds, scale).measureTfds());
    }
    return 0;
  }

  private void contest(List<Contestant> ours) throws IOException {
    List<Contestant> others = new ArrayList<>(peers);
    if (!skipBaselines) {
      others.add(Contestant.PARQUET);
      formats.forEach(format -> others.add(format.baseline()));
      others.add(Contestant.floor(jar));
    }
    Results results =
        new Contest(this::start, ours, others, operations, /* gzip= */ false, skipQuadratic)
            .run(workloads, rounds, scale, heap);
    System.out.println(results.tables(operations, workloads));
    if (chart != null) {
      Files.writeString(chart, new Chart(results, peers, workloads, Contest.SCALA_VERSION).svg());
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
