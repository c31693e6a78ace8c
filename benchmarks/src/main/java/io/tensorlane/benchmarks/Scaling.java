package io.tensorlane.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Sets ten times the rows against one, and two cores against one. One task writes the data, so
 * TFRecord has a single file.
 */
record Scaling(WorkerProcess.Starter workers, int rounds, double scale) {
  static final String HEAP = "1g";

  private static final int WARM_UPS = 3;

  private record Size(double read, double copy, double nativeBytes) {}

  String measure(List<Contestant> contestants, List<Workload> workloads) throws IOException {
    StringBuilder table =
        new StringBuilder(
            "| Ten times the rows | Read | Copy | Peak outside the heap, MB | Read on one core, then two |\n| --- | --- | --- | --- | --- |\n");
    for (Contestant contestant : contestants) {
      for (Workload workload : workloads) {
        try (WorkerProcess worker =
            workers.start(contestant, workload, workload.rows(scale), HEAP)) {
          table.append("| %s, %s | %s |%n".formatted(contestant.name(), workload, cells(worker)));
        }
      }
    }
    return table.toString();
  }

  private String cells(WorkerProcess worker) throws IOException {
    Size small = storeAndMeasure(worker, WARM_UPS);
    worker.ask("use-tenfold-rows");
    Size large = storeAndMeasure(worker, 0);
    worker.pinTo("0");
    double oneCore = median(worker, Operation.READ.name(), 0);
    worker.pinTo("0,1");
    worker.ask("use-two-slots");
    double twoCores = median(worker, Operation.READ.name(), WARM_UPS);
    return String.format(
        Locale.ROOT,
        "%.2f, %.2f (%.1fx) | %.2f, %.2f (%.1fx) | %.0f, %.0f | %.2f, %.2f (%.2fx)",
        small.read,
        large.read,
        large.read / small.read,
        small.copy,
        large.copy,
        large.copy / small.copy,
        small.nativeBytes / 1e6,
        large.nativeBytes / 1e6,
        oneCore,
        twoCores,
        oneCore / twoCores);
  }

  private Size storeAndMeasure(WorkerProcess worker, int warmUps) throws IOException {
    worker.ask("store-one-file");
    return new Size(
        median(worker, Operation.READ.name(), warmUps),
        median(worker, "copy", warmUps),
        worker.ask("peak-native-bytes"));
  }

  private double median(WorkerProcess worker, String command, int warmUps) throws IOException {
    List<Double> seconds = new ArrayList<>();
    for (int turn = 0; turn < warmUps + rounds; turn++) {
      seconds.add(worker.ask(command));
    }
    return Results.median(seconds.subList(warmUps, seconds.size()));
  }
}
