package io.tensorlane.benchmarks;

import java.io.IOException;
import java.util.Locale;

/** Shows that data larger than the heap goes through. */
record MemoryUse(WorkerProcess.Starter workers, double scale) {
  private static final double LARGE_FILE_BYTES = 2.05 * (1L << 30);
  private static final int SAMPLE_ROWS = 1000;

  String ofLargeFile(Contestant contestant, Workload workload) throws IOException {
    double bytesPerRow;
    try (WorkerProcess sample = workers.start(contestant, workload, SAMPLE_ROWS, "1g")) {
      bytesPerRow = sample.ask("store-one-file") / SAMPLE_ROWS;
    }
    long rows = Math.round(LARGE_FILE_BYTES * Math.min(1, scale) / bytesPerRow);
    try (WorkerProcess worker = workers.start(contestant, workload, rows, "512m")) {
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

  /** Each task copies a quarter of the workload. */
  String ofManyTasks(Contestant contestant, Workload workload) throws IOException {
    try (WorkerProcess worker =
        workers.start(contestant, workload, workload.rows(scale / 4), "1g")) {
      worker.ask("store-one-file");
      double afterTen = 0;
      for (int task = 1; task <= 100; task++) {
        worker.ask("copy");
        afterTen = task == 10 ? worker.ask("peak-native-bytes") : afterTen;
      }
      return String.format(
          Locale.ROOT,
          "%s, %s: memory outside the heap peaked at %.0f MB in ten copies, and at %.0f MB in a hundred.",
          contestant.name(),
          workload,
          afterTen / 1e6,
          worker.ask("peak-native-bytes") / 1e6);
    }
  }

  String ofLargeValues(Contestant contestant) throws IOException {
    long rows = Workload.VIDEOS.rows(scale);
    try (WorkerProcess worker = workers.start(contestant, Workload.VIDEOS, rows, "1g")) {
      worker.ask("store-one-file");
      double afterWrite = worker.ask("peak-native-bytes");
      worker.ask("check");
      worker.ask(Operation.READ.name());
      return String.format(
          Locale.ROOT,
          "With a 1 GB heap, %d values of 1 MB were written and read twice. Memory outside the heap"
              + " peaked at %.0f MB in the write, and at %.0f MB in all.",
          rows,
          afterWrite / 1e6,
          worker.ask("peak-native-bytes") / 1e6);
    }
  }
}
