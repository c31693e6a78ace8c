package io.tensorlane.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point of {@code bin/tensorlane} and of the jar. */
@Command(
    name = "tensorlane",
    description = "Looks into the datasets that models train on.",
    subcommands = ShowCommand.class,
    scope = CommandLine.ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:Success.",
      "1:The data could not be read.",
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
    CommandLine commands =
        new CommandLine(new Main())
            .setExpandAtFiles(false) // A path may begin with @.
            .setOut(new PrintWriter(System.out, true, UTF_8))
            .setErr(new PrintWriter(System.err, true, UTF_8))
            .setExecutionExceptionHandler(
                (failure, command, parsed) -> Failures.report(failure, command.getErr()));
    System.exit(commands.execute(args));
  }
}
