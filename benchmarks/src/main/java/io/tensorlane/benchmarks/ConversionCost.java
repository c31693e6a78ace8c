package io.tensorlane.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileUtil;

/**
 * Sets {@code bin/tensorlane convert} of the clicks workload against the same work in a warm job,
 * on one task slot.
 */
record ConversionCost(WorkerProcess.Starter workers, String launcher, int rounds, double scale) {
  private static final int TINY_ROWS = 100;
  private static final int WARM_UPS = 4;
  private static final long POLL_MILLIS = 50;

  /** Left to itself, the JVM grows its heap in a longer run, whether it needs to or not. */
  private static final String FIXED_HEAP = "-Xms512m -Xmx512m -XX:+AlwaysPreTouch";

  private static final String EPISODE =
      """
  {"pythonClassName": "FeaturesDict", "featuresDict": {"features": {"steps": {"sequence": {"length": -1,
    "feature": {"featuresDict": {"features": {
      "action": {"tensor": {"shape": {"dimensions": [14]}, "dtype": "float32"}},
      "is_last": {"tensor": {"dtype": "bool"}}}}}}}}}}
  """;

  private record Run(double seconds, double peakBytes) {}

  String measure(Contestant contestant, String heap) throws IOException {
    long rows = Workload.CLICKS.rows(scale);
    List<double[]> times = new ArrayList<>();
    double peakBytes;
    try (WorkerProcess tiny = stored(contestant, TINY_ROWS, "1g");
        WorkerProcess full = stored(contestant, rows, heap)) {
      for (int i = 0; i < WARM_UPS; i++) {
        full.ask("copy-to-lance");
      }
      // The first command after a build archives its classes.
      convert(tiny, "");
      for (int round = 0; round < rounds; round++) {
        times.add(
            new double[] {
              convert(full, "").seconds(),
              convert(tiny, "").seconds(),
              infer(full) - infer(tiny),
              full.ask("copy-to-lance")
            });
      }
      peakBytes = convert(full, FIXED_HEAP).peakBytes();
    }
    double[] medians = IntStream.range(0, 4).mapToDouble(i -> median(times, i)).toArray();
    try (WorkerProcess tenfold = stored(contestant, rows * 10, heap)) {
      Run large = convert(tenfold, FIXED_HEAP);
      return String.format(
          Locale.ROOT,
          "convert took %.1f s: start-up takes %.1f s, inference %.1f s, and the read and write in"
              + " a warm job %.1f s.%nWith a 512 MB heap, the process peaked at %.0f MB. With ten times the rows it"
              + " took %.1f s, and peaked at %.0f MB.",
          medians[0],
          medians[1],
          medians[2],
          medians[3],
          peakBytes / 1e6,
          large.seconds(),
          large.peakBytes() / 1e6);
    }
  }

  /**
   * Robot episodes to Lance: as a TFDS folder, and as its shards with a given schema of flat lists.
   */
  String measureTfds() throws IOException {
    Path folder = Files.createTempDirectory("tensorlane-tfds");
    String source = folder.resolve("episodes").toString();
    String target = folder.resolve("converted").toString();
    int steps = (int) Math.max(1, 5000 * scale);
    try {
      run(
          "",
          "convert",
          "--sample",
          source,
          "--to",
          "tfds",
          "--shards",
          "2",
          "--select",
          "transform(sequence(1, %d * 14), i -> float(hash(id, i))) AS `steps/action`, transform(sequence(1, %1$d), i -> int(i = %1$d)) AS `steps/is_last`"
              .formatted(steps));
      Files.delete(Path.of(source, ".tensorlane-schema.json"));
      Files.writeString(Path.of(source, "features.json"), EPISODE);
      List<double[]> times = new ArrayList<>();
      for (int round = 0; round < rounds; round++) {
        times.add(
            new double[] {
              run("", "convert", source, target + round + "a.lance").seconds(),
              run(
                      "",
                      "convert",
                      source,
                      target + round + ".lance",
                      "--no-splits",
                      "--read-option",
                      "storedSchema=false",
                      "--schema",
                      "`steps/action` ARRAY<FLOAT>, `steps/is_last` ARRAY<BIGINT>")
                  .seconds()
            });
      }
      return String.format(
          Locale.ROOT,
          "A TFDS folder took %.1f s, and its shards with a given schema %.1f s.",
          median(times, 0),
          median(times, 1));
    } finally {
      FileUtil.fullyDelete(folder.toFile());
    }
  }

  private double median(List<double[]> times, int column) {
    return times.stream().mapToDouble(time -> time[column]).sorted().toArray()[rounds / 2];
  }

  private WorkerProcess stored(Contestant contestant, long rows, String heap) throws IOException {
    WorkerProcess worker = workers.start(contestant, Workload.CLICKS, rows, heap);
    worker.ask("store-streaming");
    return worker;
  }

  private Run convert(WorkerProcess data, String javaOptions) throws IOException {
    Path target = data.folder().resolve("converted.lance");
    Run run =
        run(javaOptions, "convert", data.folder().resolve("stored").toString(), target.toString());
    FileUtil.fullyDelete(target.toFile());
    return run;
  }

  private double infer(WorkerProcess data) throws IOException {
    return run("", "schema", data.folder().resolve("stored").toString(), "--as", "ddl").seconds();
  }

  private Run run(String javaOptions, String... arguments) throws IOException {
    ProcessBuilder command =
        new ProcessBuilder(Stream.concat(Stream.of(launcher), Stream.of(arguments)).toList())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    command.environment().put("TENSORLANE_JAVA_OPTS", "-Dspark.master=local[1] " + javaOptions);
    long start = System.nanoTime();
    Process process = command.start();
    double peakBytes = Double.NaN;
    while (process.isAlive()) {
      double seen = ProcessStatus.peakBytes(process.pid());
      peakBytes = Double.isNaN(seen) ? peakBytes : seen;
      LockSupport.parkNanos(Duration.ofMillis(POLL_MILLIS).toNanos());
    }
    if (process.exitValue() != 0) {
      throw new IOException("%s failed; its error is above".formatted(command.command()));
    }
    return new Run((double) (System.nanoTime() - start) / 1e9, peakBytes);
  }
}
