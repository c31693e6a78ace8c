package io.tensorlane.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The samples of one run, and its tables in Markdown. */
final class Results {
  private record Key(Operation operation, Contestant contestant, Workload workload) {}

  private final List<Contestant> contestants;
  private final List<Contestant> ours;
  private final Map<Key, List<Double>> seconds = new HashMap<>();
  private final Map<Key, Double> bytes = new HashMap<>();

  /** Each of the others is compared with those of ours that have its format, or else with all. */
  Results(List<Contestant> contestants, List<Contestant> ours) {
    this.ours = ours;
    this.contestants = contestants;
  }

  void addTime(Operation operation, Contestant contestant, Workload workload, double sample) {
    seconds
        .computeIfAbsent(new Key(operation, contestant, workload), key -> new ArrayList<>())
        .add(sample);
  }

  void addSize(Contestant contestant, Workload workload, double size) {
    bytes.put(new Key(Operation.WRITE, contestant, workload), size);
  }

  /** How many times as fast as a peer Tensorlane is in that format, if both were timed. */
  OptionalDouble speedup(Operation operation, Contestant peer, Workload workload) {
    Key theirs = new Key(operation, peer, workload);
    List<Contestant> alike = alike(peer);
    return alike.isEmpty() || !seconds.containsKey(theirs)
        ? OptionalDouble.empty()
        : OptionalDouble.of(median(theirs) / median(new Key(operation, alike.get(0), workload)));
  }

  String tables(List<Operation> operations, List<Workload> workloads) {
    return Stream.concat(
            operations.stream().map(operation -> timeTable(operation, workloads)),
            Stream.of(sizeTable(workloads)))
        .collect(Collectors.joining("\n"));
  }

  private String timeTable(Operation operation, List<Workload> workloads) {
    return table(
        operation.title(),
        workloads,
        contestants.stream()
            .filter(
                contestant ->
                    workloads.stream()
                        .anyMatch(
                            workload ->
                                seconds.containsKey(new Key(operation, contestant, workload))))
            .toList(),
        (contestant, workload) -> {
          if (!seconds.containsKey(new Key(operation, contestant, workload))) {
            return "skipped";
          }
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
    List<Contestant> alike = alike(contestant);
    return alike.isEmpty() ? ours : alike;
  }

  private List<Contestant> alike(Contestant contestant) {
    return ours.stream()
        .filter(own -> Format.named(own.format()).isProvidedBy(contestant.format()))
        .toList();
  }

  private String sizeTable(List<Workload> workloads) {
    return table(
        "Size, MB",
        workloads,
        contestants.stream().filter(contestant -> !contestant.isFloor()).toList(),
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

  private static String table(
      String title,
      List<Workload> workloads,
      List<Contestant> shown,
      BiFunction<Contestant, Workload, String> cell) {
    StringBuilder table =
        new StringBuilder(row(title, workloads, Workload::toString))
            .append(row("---", workloads, workload -> "---"));
    shown.forEach(
        contestant ->
            table.append(
                row(contestant.name(), workloads, workload -> cell.apply(contestant, workload))));
    return table.toString();
  }

  private static String row(
      String label, List<Workload> workloads, Function<Workload, String> cell) {
    return workloads.stream()
        .map(cell)
        .collect(Collectors.joining(" | ", "| " + label + " | ", " |\n"));
  }
}
