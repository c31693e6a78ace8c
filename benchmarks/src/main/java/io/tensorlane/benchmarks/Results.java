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
  private final List<Contestant> ours;
  private final List<Workload> workloads;
  private final Map<Key, List<Double>> seconds = new HashMap<>();
  private final Map<Key, Double> bytes = new HashMap<>();

  /** Each of the others is compared with those of ours that have its format, or else with all. */
  Results(List<Contestant> contestants, List<Contestant> ours, List<Workload> workloads) {
    this.ours = ours;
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
        contestants.stream()
            .filter(
                contestant -> seconds.containsKey(new Key(operation, contestant, workloads.get(0))))
            .toList(),
        (contestant, workload) -> {
          double time = median(new Key(operation, contestant, workload));
          String ratios =
              rivals(contestant).stream()
                  .map(
                      rival ->
                          String.format(
                              Locale.ROOT,
                              "%.1fx",
                              time / median(new Key(operation, rival, workload))))
                  .collect(Collectors.joining(", ", " (", ")"));
          return String.format(Locale.ROOT, time < 0.2 ? "%.3f" : "%.2f", time)
              + (ours.contains(contestant) ? "" : ratios);
        });
  }

  private List<Contestant> rivals(Contestant contestant) {
    List<Contestant> alike =
        ours.stream()
            .filter(own -> Format.named(own.format()).isProvidedBy(contestant.format()))
            .toList();
    return alike.isEmpty() ? ours : alike;
  }

  String sizeTable() {
    return table(
        "Size, MB",
        contestants,
        (contestant, workload) ->
            Long.toString(
                Math.round(
                    requireNonNull(bytes.get(new Key(Operation.WRITE, contestant, workload)))
                        / 1e6)));
  }

  private double median(Key key) {
    return median(requireNonNull(seconds.get(key)));
  }

  static double median(List<Double> samples) {
    double[] sorted = samples.stream().mapToDouble(Double::doubleValue).sorted().toArray();
    return (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2;
  }

  private String table(
      String title, List<Contestant> shown, BiFunction<Contestant, Workload, String> cell) {
    StringBuilder table =
        new StringBuilder(row(title, Workload::toString)).append(row("---", workload -> "---"));
    shown.forEach(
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
