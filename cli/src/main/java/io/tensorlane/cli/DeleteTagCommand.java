package io.tensorlane.cli;

import io.tensorlane.api.LanceTable;
import io.tensorlane.cli.terminal.Console;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code tensorlane delete-tag}. */
@Command(
    name = "delete-tag",
    aliases = "delete_tag",
    description = "Removes a tag of a Lance table.",
    footer = "  tensorlane delete-tag items.lance train-v1")
final class DeleteTagCommand extends TableCommand {
  @Parameters(index = "1", paramLabel = "TAG", description = "The name.")
  private String tag = "";

  @Override
  void apply(LanceTable table, Console console) {
    table.deleteTag(tag);
    console.message("Deleted the tag %s.".formatted(tag));
  }
}
