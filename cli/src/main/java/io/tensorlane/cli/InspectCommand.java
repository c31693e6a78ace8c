package io.tensorlane.cli;

import io.tensorlane.cli.source.Source;
import io.tensorlane.cli.terminal.Console;
import java.io.IOException;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command that looks into one dataset. */
abstract class InspectCommand extends SparkCommand {
  @Parameters(
      paramLabel = "PATH",
      arity = "0..1",
      description = "A file, a folder, a glob or a Lance table.")
  private @Nullable String path;

  @Mixin private ReadFlags read = new ReadFlags();

  /** Gives false if the data is damaged or differs. */
  abstract boolean inspect(Source source, Console console) throws IOException;

  @Override
  void checkFlags() {
    read.requireOneSource(path);
  }

  @Override
  boolean expectsLance() {
    return read.suggestLance(path);
  }

  @Override
  final boolean run(SparkSession spark, Console console) throws IOException {
    return inspect(read.open(spark, path, console), console);
  }
}
