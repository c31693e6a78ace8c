package io.tensorlane.cli;

import io.tensorlane.cli.terminal.Console;
import io.tensorlane.cli.terminal.Failures;
import io.tensorlane.cli.terminal.Progress;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** What all commands share: a Spark session, progress, and the report of a failure. */
abstract class SparkCommand {
  interface SessionSource {
    SparkSession start(Map<String, String> settings, boolean verbose);
  }

  @Option(
      names = "--master",
      paramLabel = "URL",
      order = 100,
      description = "Run on this cluster. bin/tensorlane then hands the job to spark-submit.")
  private @Nullable String master;

  @Option(
      names = "--conf",
      paramLabel = "KEY=VALUE",
      order = 101,
      description = "A Spark setting. May be repeated.")
  private Map<String, String> settings = new LinkedHashMap<>();

  @Option(names = "--verbose", order = 102, description = "Show Spark's log, and stack traces.")
  private boolean verbose;

  /** Throws for a mistake that shows without Spark, which takes seconds to start. */
  void checkFlags() throws IOException {}

  /** A guess from the flags alone. A wrong one only costs time. */
  abstract boolean expectsLance();

  /** Gives false if the data is damaged or differs. */
  abstract boolean run(SparkSession spark, Console console) throws IOException, TimeoutException;

  final int execute(SessionSource sessions, Console console) {
    try {
      checkFlags();
      if (master != null) {
        settings.put("spark.master", master);
      }
      LancePreload lance = new LancePreload(expectsLance());
      try (lance) {
        SparkSession spark = sessions.start(settings, verbose);
        Progress progress = Progress.start(spark.sparkContext(), console);
        try (progress) {
          return run(spark, console) ? ExitCode.OK : ExitCode.SOFTWARE;
        }
      }
    } catch (Exception | OutOfMemoryError failure) {
      Optional<String> cause = Failures.describe(failure);
      if (verbose || cause.isEmpty()) {
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        console.message(trace.toString().replace("\t", "    "));
      }
      console.message("error: " + cause.orElse(failure.toString()));
      return Failures.isMistake(failure) ? ExitCode.USAGE : ExitCode.SOFTWARE;
    }
  }
}
