package io.tensorlane.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs contestants in turns, each in a JVM of its own, and collects their times. */
record Contest(
    WorkerProcess.Starter workers,
    List<Contestant> ours,
    List<Contestant> others,
    List<Operation> operations,
    boolean gzip,
    boolean skipQuadratic) {
  static final String SCALA_VERSION = scala.util.Properties.versionNumberString();

  /** A turn repeats a quick operation for about this long, because short times swing the most. */
  private static final double TURN_SECONDS = 1.5;

  private static final int MAX_REPEATS = 10;

  /** It holds few rows and allocates next to nothing, and all the heaps exist at once. */
  private static final String FLOOR_HEAP = "768m";

  Results run(List<Workload> workloads, int rounds, double scale, String heap) throws IOException {
    List<Contestant> contestants = Stream.concat(ours.stream(), others.stream()).toList();
    Results results = new Results(contestants, ours);
    for (Workload workload : workloads) {
      List<WorkerProcess> running = new ArrayList<>();
      try {
        for (Contestant contestant : contestants) {
          System.err.printf("%s: storing and checking %s%n", workload, contestant.name());
          WorkerProcess worker =
              workers.start(
                  contestant,
                  workload,
                  workload.rows(scale),
                  contestant.isFloor() ? FLOOR_HEAP : heap);
          running.add(worker);
          if (contestant.isFloor()) {
            worker.ask("check-count");
            continue;
          }
          if (gzip) {
            worker.ask("use-gzip");
          }
          results.addSize(contestant, workload, worker.ask("store"));
          worker.ask(skips(contestant, Operation.READ, workload) ? "check-narrow" : "check");
        }
        for (int round = 0; round <= rounds; round++) {
          System.err.printf("%s: round %d of %d%n", workload, round, rounds);
          playRound(running, workload, round == 0 ? new Results(contestants, ours) : results);
        }
        // With the progress, so that a run that is cut short has shown what it measured.
        System.err.println(results.tables(operations, List.of(workload)));
      } finally {
        for (WorkerProcess worker : running) {
          worker.close();
        }
      }
    }
    return results;
  }

  private void playRound(List<WorkerProcess> running, Workload workload, Results results)
      throws IOException {
    for (Operation operation : operations) {
      for (WorkerProcess worker : running) {
        if (!takesPart(worker.contestant(), operation)
            || skips(worker.contestant(), operation, workload)) {
          continue;
        }
        double spent = 0;
        for (int repeat = 0; repeat < MAX_REPEATS && spent < TURN_SECONDS; repeat++) {
          double seconds = worker.ask(operation.name());
          results.addTime(operation, worker.contestant(), workload, seconds);
          spent += seconds;
        }
      }
    }
  }

  private boolean skips(Contestant contestant, Operation operation, Workload workload) {
    return skipQuadratic && contestant.isQuadratic(operation, workload, SCALA_VERSION);
  }

  /** The baselines neither filter nor infer, and the floor stores nothing. */
  private boolean takesPart(Contestant contestant, Operation operation) {
    if (contestant.isFloor()) {
      return operation == Operation.READ || operation == Operation.NARROW;
    }
    boolean connector = !contestant.jars().isEmpty();
    return switch (operation) {
      case READ, NARROW, WRITE -> true;
      case FILTERED -> connector || contestant.equals(Contestant.PARQUET);
      case BARE -> ours.contains(contestant);
      case INFER -> connector && Format.TFRECORD.isProvidedBy(contestant.format());
    };
  }
}
