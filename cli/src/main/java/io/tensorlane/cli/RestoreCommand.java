package io.tensorlane.cli;

import io.tensorlane.api.LanceTable;
import io.tensorlane.cli.terminal.Console;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code tensorlane restore}. */
@Command(
    name = "restore",
    description = "Makes an earlier version of a Lance table the latest again.",
    footer = "  tensorlane restore items.lance 12")
final class RestoreCommand extends TableCommand {
  @Parameters(index = "1", paramLabel = "VERSION", description = "A number or a tag.")
  private String version = "";

  @Override
  void apply(LanceTable table, Console console) {
    table.restore(version);
    console.message("Restored %s as version %d.".formatted(version, table.version()));
  }
}
