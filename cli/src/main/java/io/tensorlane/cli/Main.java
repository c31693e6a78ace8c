package io.tensorlane.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tensorlane.cli.terminal.Console;
import io.tensorlane.connector.lance.maintenance.Action;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.spark.sql.SaveMode;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

/** The entry point of {@code bin/tensorlane} and of the jar. */
@Command(
    name = "tensorlane",
    description = "Converts, describes, checks and maintains the datasets that models train on.",
    subcommands = {
      ConvertCommand.class,
      SchemaCommand.class,
      ShowCommand.class,
      VerifyCommand.class
    },
    scope = CommandLine.ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100,
    versionProvider = Main.Version.class,
    footerHeading = "%nExamples:%n",
    footer = {
      "  tensorlane convert --sample sample.lance",
      "  tensorlane show sample.lance",
      "  tensorlane convert --help",
      "  tensorlane convert hdfs:///logs hdfs:///logs.parquet --master yarn"
    },
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:Success.",
      "1:The data could not be read or written, is damaged, or differs.",
      "2:The command or an option is wrong."
    })
public final class Main {
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"tensorlane " + Main.class.getPackage().getImplementationVersion()};
    }
  }

  private Main() {}

  public static void main(String[] args) {
    PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    PrintWriter err = new PrintWriter(System.err, true, UTF_8);
    int exitCode;
    try (Sessions sessions = new Sessions()) {
      exitCode = run(sessions::start, out, err, isErrorStreamATerminal(), args);
    }
    // YARN takes any call of exit for a failure.
    if (exitCode != ExitCode.OK) {
      System.exit(exitCode);
    }
  }

  static int run(
      SparkCommand.SessionSource sessions,
      PrintWriter out,
      PrintWriter err,
      boolean terminal,
      String... args) {
    Console console = new Console(out, err, terminal);
    CommandLine commands = new CommandLine(new Main());
    Stream.of(Action.values())
        .map(MaintenanceCommand::of)
        .forEach(spec -> commands.addSubcommand(new CommandLine(spec)));
    commands
        .setExpandAtFiles(false) // A path may begin with @.
        .registerConverter(FlagValues.Format.class, FlagValues::format)
        .registerConverter(SaveMode.class, FlagValues::mode)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOut(out)
        .setErr(err);
    return commands
        .setExecutionStrategy(
            parsed -> {
              boolean runs =
                  parsed.hasSubcommand()
                      && parsed.asCommandLineList().stream()
                          .noneMatch(
                              line -> line.isUsageHelpRequested() || line.isVersionHelpRequested());
              return runs
                  ? ((SparkCommand) parsed.subcommand().commandSpec().userObject())
                      .execute(sessions, console)
                  : new CommandLine.RunLast().execute(parsed);
            })
        .execute(args);
  }

  private static boolean isErrorStreamATerminal() {
    try {
      return Files.readSymbolicLink(Path.of("/proc/self/fd/2"))
          .toString()
          .matches("/dev/(pts|tty).*");
    } catch (IOException notLinux) {
      // The launcher sets it.
      return Boolean.getBoolean("tensorlane.terminal");
    }
  }
}
