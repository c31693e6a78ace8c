package io.tensorlane.cli;

import io.tensorlane.api.LanceTable;
import io.tensorlane.cli.terminal.Console;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tensorlane history}. */
@Command(
    name = "history",
    description = "Lists a Lance table's versions, the newest first.",
    footer = "  tensorlane history items.lance -n 5")
final class HistoryCommand extends TableCommand {
  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      description = "List only so many.")
  private int limit = Integer.MAX_VALUE;

  @Override
  void apply(LanceTable table, Console console) {
    print(table.history(limit), console);
  }
}
