package io.tensorlane.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The samples of one run, and its tables in Markdown. */
final class Results {
  private record Key(Operation operation, Contestant contestant, Workload workload) {}

  private final List<Contestant> contestants;
  private final List<Workload> workloads;
  private final Map<Key, List<Double>> seconds = new HashMap<>();
  private final Map<Key, Double> bytes = new HashMap<>();

  /** The first contestant is the one that the others are compared with. */
  Results(List<Contestant> contestants, List<Workload> workloads) {
    this.contestants = contestants;
    this.workloads = workloads;
  }

  void addTime(Operation operation, Contestant contestant, Workload workload, double sample) {
    seconds
        .computeIfAbsent(new Key(operation, contestant, workload), key -> new ArrayList<>())
        .add(sample);
  }

  void addSize(Contestant contestant, Workload workload, double size) {
    bytes.put(new Key(Operation.WRITE, contestant, workload), size);
  }

  String timeTable(Operation operation) {
    return table(
        operation.title(),
        (contestant, workload) -> {
          double time = median(new Key(operation, contestant, workload));
          double ours = median(new Key(operation, contestants.get(0), workload));
          String pattern = contestant.equals(contestants.get(0)) ? "%1$.2f" : "%.2f (%.1fx)";
          return String.format(Locale.ROOT, pattern, time, time / ours);
        });
  }

  String sizeTable() {
    return table(
        "Size, MB",
        (contestant, workload) ->
            Long.toString(
                Math.round(
                    requireNonNull(bytes.get(new Key(Operation.WRITE, contestant, workload)))
                        / 1e6)));
  }

  private double median(Key key) {
    double[] sorted =
        requireNonNull(seconds.get(key)).stream()
            .mapToDouble(Double::doubleValue)
            .sorted()
            .toArray();
    return (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2;
  }

  private String table(String title, BiFunction<Contestant, Workload, String> cell) {
    StringBuilder table =
        new StringBuilder(row(title, Workload::toString)).append(row("---", workload -> "---"));
    contestants.forEach(
        contestant ->
            table.append(row(contestant.name(), workload -> cell.apply(contestant, workload))));
    return table.toString();
  }

  private String row(String label, Function<Workload, String> cell) {
    return workloads.stream()
        .map(cell)
        .collect(Collectors.joining(" | ", "| " + label + " | ", " |\n"));
  }
}
