package io.tensorlane.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Times Lance's two readers on the projections between which {@code columnar=auto} decides. */
final class ReaderChoice {
  private static final int DROPPED_TURNS = 3;
  private static final int TURNS = 7;

  private ReaderChoice() {}

  static String measure(WorkerProcess.Starter workers, Contestant lance, String heap, double scale)
      throws IOException {
    StringBuilder table =
        new StringBuilder("| Projection | columnar=true | columnar=false |\n| --- | --- | --- |\n");
    for (Workload workload : List.of(Workload.CLICKS, Workload.ADS, Workload.IMAGES)) {
      try (WorkerProcess worker = workers.start(lance, workload, workload.rows(scale), heap)) {
        worker.ask("store");
        for (Map.Entry<String, String> projection : projections(workload)) {
          table
              .append("| ")
              .append(workload)
              .append(": ")
              .append(projection.getKey())
              .append(times(worker, projection.getValue()));
        }
      }
    }
    return table.toString();
  }

  private static List<Map.Entry<String, String>> projections(Workload workload) {
    return switch (workload) {
      case CLICKS ->
          List.of(scalars(2), scalars(8), scalars(16), scalars(26), Map.entry("40 scalars", "*"));
      case ADS ->
          List.of(
              Map.entry("a list", "list_0"),
              Map.entry("4 embeddings", "embedding_0;embedding_1;embedding_2;embedding_3"));
      default -> List.of(Map.entry("binary", "image"));
    };
  }

  /** Floats and strings in turn. */
  private static Map.Entry<String, String> scalars(int count) {
    return Map.entry(
        count + " scalars",
        IntStream.range(0, count)
            .mapToObj(i -> (i % 2 == 0 ? "dense_" : "cat_") + i / 2)
            .collect(Collectors.joining(";")));
  }

  private static String times(WorkerProcess worker, String columns) throws IOException {
    List<Double> columnar = new ArrayList<>();
    List<Double> rows = new ArrayList<>();
    for (int turn = 0; turn < DROPPED_TURNS + TURNS; turn++) {
      columnar.add(worker.ask(Worker.QUERY + "true;" + columns));
      rows.add(worker.ask(Worker.QUERY + "false;" + columns));
    }
    return String.format(
        Locale.ROOT,
        " | %.2f | %.2f |%n",
        Results.median(columnar.subList(DROPPED_TURNS, columnar.size())),
        Results.median(rows.subList(DROPPED_TURNS, rows.size())));
  }
}
